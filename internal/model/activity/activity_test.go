package activity

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/model/planted"
)

// plant gives Gaussian values with a noise of 1, in one block.
func plant(t *testing.T, spread float64) Problem {
	g, blocks := planted.Spec{Nodes: 80, Blocks: 1, Degree: 16, Tail: 2}.Graph()
	rng, list := rand.New(rand.NewPCG(1, 1)), g.EdgeList()
	activities := make([]float64, len(blocks))
	for node := range activities {
		activities[node] = spread * rng.NormFloat64()
	}
	list.Values = new(graph.Column)
	for _, e := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, activities[e.From]+activities[e.To]+rng.NormFloat64())
	}
	g, err := graph.New(list)
	if err != nil {
		t.Fatal(err)
	}
	under, _ := family.New("gaussian", family.NewColumn(g.Values().Numbers, nil, 0))
	return Problem{Graph: g, Under: under.(family.Regression), Grouping: counts.GroupEdges(g, blocks, 1)}
}

// Under the Gaussian family the values are jointly normal, so the exact posterior is linear algebra.
func TestDescentAgreesWithTheExactPosterior(t *testing.T) {
	p := plant(t, 1)
	var fit *Fit
	for range 4 {
		var err error
		if fit, err = p.Fit(t.Context(), fit); err != nil {
			t.Fatal(err)
		}
		p.Under = p.Under.WithOffsets(fit.Predictor())
	}
	nodes, prior, noise := p.Graph.NodeCount(), fit.Priors[0], p.Under.Describe().Dispersion
	if unit := p.Under.Unit(); math.Abs(unit*math.Sqrt(prior.Variance)-1) > 0.2 || math.Abs(unit*math.Sqrt(noise)-1) > 0.1 {
		t.Errorf("in units of %v the prior is %+v and the noise %v, want deviations of 1", unit, prior, noise)
	}
	precision, pull := mat.NewDense(nodes, nodes, nil), make([]float64, nodes)
	for node := range nodes {
		precision.Set(node, node, float64(p.Graph.Degree(node))/noise+1/prior.Variance)
		pull[node] = prior.Slope * fit.last.members[node].logDegree / prior.Variance
	}
	for edge, e := range p.Graph.Edges() {
		precision.Set(int(e.From), int(e.To), 1/noise)
		precision.Set(int(e.To), int(e.From), 1/noise)
		residual := (p.Under.Statistics()[edge] - fit.Parameters[0]) / noise
		pull[e.From], pull[e.To] = pull[e.From]+residual, pull[e.To]+residual
	}
	var want mat.VecDense
	if err := want.SolveVec(precision, mat.NewVecDense(nodes, pull)); err != nil {
		t.Fatal(err)
	}
	for node, got := range fit.Of {
		if math.Abs(got-want.AtVec(node)) > 0.1*math.Sqrt(fit.Variances[node]) {
			t.Errorf("node %d has activity %v, want %v", node, got, want.AtVec(node))
		}
	}
}

func TestOnlyRealActivitiesArePromising(t *testing.T) {
	if newDescent(plant(t, 0), nil).begin() || !newDescent(plant(t, 0.4), nil).begin() {
		t.Error("noise is promising, or activities are not")
	}
}

func TestIntegrateIsExactForANormalLikelihood(t *testing.T) {
	mode, log := Integrate(1, 4, distuv.Normal{Mu: 6, Sigma: 1}.LogProb)
	if want := (distuv.Normal{Mu: 1, Sigma: math.Sqrt(5)}).LogProb(6); math.Abs(mode-5) > 1e-6 || math.Abs(log-want) > 1e-6 {
		t.Errorf("got mode %v and %v, want 5 and %v", mode, log, want)
	}
}
