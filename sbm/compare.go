package sbm

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model"
)

// decisiveNats is the margin, odds of about 150 to 1, below which two models count as tied.
const decisiveNats = 5

// Comparison ranks the models that code the same data.
type Comparison struct {
	// Models is in order of description length, shortest first.
	Models []ComparedModel `json:"models"`
	// Verdict says in whole sentences which model to use.
	Verdict string `json:"verdict"`
	// Notes says in whole sentences what was left out, and why.
	Notes []string `json:"notes,omitempty"`
}

// ComparedModel is one model's best fit.
type ComparedModel struct {
	Structure Structure `json:"structure"`
	Nested    bool      `json:"nested"`
	Blocks    int       `json:"blocks"`
	// DescriptionLength is in nats, and Excess is how much longer it is than the shortest.
	DescriptionLength float64 `json:"description_length"`
	Excess            float64 `json:"excess"`
	CutShort          bool    `json:"cut_short"`
}

// Name gives the model in words, such as "nested plain".
func (m ComparedModel) Name() string {
	if m.Structure == None {
		return "values-only"
	}
	if m.Nested {
		return "nested " + string(m.Structure)
	}
	return string(m.Structure)
}

// Compare fits each structure that applies to the graph, flat and nested, and
// ranks them. The options' Structure matters only if it is [None], which has no
// rival, and Nested not at all. The time limit and the progress hold for each fit in turn.
func Compare(ctx context.Context, g *graph.Graph, options Options) (*Comparison, error) {
	if options.Nested = false; options.Structure != None {
		options.Structure = ""
	}
	first, err := (&fitter{options: options, lengthOnly: true}).run(ctx, g)
	if err != nil {
		return nil, err
	}
	comparison := &Comparison{Models: []ComparedModel{comparedModel(first)}}
	if first.Values != nil {
		g, options.Values = first.Graph, first.Values.Family // with the same values unknown
		comparison.Notes = append(comparison.Notes, fmt.Sprintf("Every model codes the edge values as %s.", options.Values))
	}
	rivals, leftOut := rivalsOf(first.Options.Structure, g)
	comparison.Notes = append(comparison.Notes, leftOut...)
	for _, rival := range rivals {
		options.Structure, options.Nested = rival.Structure, rival.Nested
		fit, err := (&fitter{options: options, weighed: first.Attributes, lengthOnly: true}).run(ctx, g)
		if err != nil {
			return nil, fmt.Errorf("%s model: %w", rival.Name(), err)
		}
		comparison.Models = append(comparison.Models, comparedModel(fit))
	}
	comparison.rank(g)
	return comparison, nil
}

func comparedModel(fit *Result) ComparedModel {
	return ComparedModel{
		Structure: fit.Options.Structure, Nested: fit.Options.Nested,
		Blocks: fit.Blocks, DescriptionLength: fit.DescriptionLength, CutShort: fit.CutShort,
	}
}

// rivalsOf lists the models that code the same data as the flat one of the given structure.
func rivalsOf(structure Structure, g *graph.Graph) (rivals []ComparedModel, leftOut []string) {
	if structure == None {
		return nil, []string{"Only the listed pairs are observed, so models that also code which pairs are joined are left out."}
	}
	if g.Layered() {
		return []ComparedModel{{Structure: DegreeCorrected, Nested: true}}, []string{"Each layer or window has its own degrees, so the plain and assortative models are left out."}
	}
	rivals = []ComparedModel{{Structure: DegreeCorrected, Nested: true}, {Structure: Plain}, {Structure: Plain, Nested: true}}
	if g.Directed() || g.Bipartite() {
		return rivals, []string{"The assortative model is left out: it suits undirected graphs with one kind of node."}
	}
	return append(rivals, ComparedModel{Structure: Assortative}), nil
}

func (c *Comparison) rank(g *graph.Graph) {
	// Ties that rounding alone breaks go to the simpler model, which was fitted first.
	slices.SortStableFunc(c.Models, func(a, b ComparedModel) int {
		return cmp.Compare(float32(a.DescriptionLength), float32(b.DescriptionLength))
	})
	best := c.Models[0]
	for i := range c.Models {
		c.Models[i].Excess = max(0, c.Models[i].DescriptionLength-best.DescriptionLength)
	}
	switch next := c.Models[min(1, len(c.Models)-1)]; {
	case len(c.Models) == 1:
		c.Verdict = fmt.Sprintf("No other model codes the same data as the %s one.", best.Name())
		if best.CutShort {
			c.Verdict += " The time limit cut its fit short."
		}
	case slices.ContainsFunc(c.Models, func(m ComparedModel) bool { return m.CutShort }):
		c.Verdict = fmt.Sprintf("The %s model is shortest so far, but the time limit cut some fits short, so the order may not hold.", best.Name())
	case best.Blocks == model.FewestBlocks(g):
		blocks := "a single block"
		if g.Bipartite() {
			blocks += " for each side"
		}
		c.Verdict = fmt.Sprintf("The shortest description, the %s model's, has %s: the data give no reason to divide the nodes.", best.Name(), blocks)
	case next.Excess < decisiveNats:
		c.Verdict = fmt.Sprintf("The %s model is shortest, but by %.1f nats, too few to rule out the %s model.", best.Name(), next.Excess, next.Name())
	default:
		c.Verdict = fmt.Sprintf("The %s model describes the data best, in %.1f nats fewer than the %s model.", best.Name(), next.Excess, next.Name())
	}
}
