// Package sweep measures how the estimator's cost and error scale with the
// number of nodes, the least degree, the spread of degrees and the tolerance.
//
// On planted graphs it runs variance-reduced descent under both schedules,
// plain stochastic gradient descent and stochastic EM from the same starts, and
// fits exponents to set beside those of the convergence theory. It compares
// them on the mixed-membership model too.
package sweep

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// minNodes leaves every pair of blocks some edges.
const minNodes = 200

// Setting describes a graph and how closely it is to be fitted.
type Setting struct {
	Nodes int
	// Alpha0 sets the least degree, d_min = n^α₀, to the nearest whole number.
	Alpha0 float64
	// Spread is d_max/d_min. The degrees between follow a power law.
	Spread float64
	// Epsilon is the squared gradient norm to reach.
	Epsilon float64
}

func (s Setting) minDegree() float64 { return math.Round(math.Pow(float64(s.Nodes), s.Alpha0)) }

func (s Setting) maxDegree() float64 { return math.Round(s.minDegree() * s.Spread) }

func (s Setting) validate() error {
	switch {
	case s.Nodes < minNodes || s.Nodes%blocks != 0:
		return fmt.Errorf("the nodes must be a multiple of %d, and at least %d", blocks, minNodes)
	case !(s.minDegree() >= 2 && s.Spread >= 1 && s.maxDegree() < float64(s.Nodes)):
		return errors.New("the degrees must be at least 2 and below the number of nodes")
	case float64(s.Nodes)*s.maxDegree() > graph.MaxEdges:
		return fmt.Errorf("the nodes times the greatest degree must be at most %d", graph.MaxEdges)
	case !(s.Epsilon > 0 && s.Epsilon < 1):
		return errors.New("ε must lie between 0 and 1")
	}
	return nil
}

// Variable is what a study varies.
type Variable string

// The variables.
const (
	// Nodes is n, at a fixed α₀.
	Nodes Variable = "nodes"
	// Degree is d_min, and so α₀, at a fixed n.
	Degree Variable = "degree"
	// Spread is d_max/d_min.
	Spread Variable = "spread"
	// Tolerance is 1/ε.
	Tolerance Variable = "tolerance"
)

func variables() []Variable { return []Variable{Nodes, Degree, Spread, Tolerance} }

// Study varies one variable about a setting.
type Study struct {
	Setting
	Vary   Variable
	Values []float64
}

// at returns the setting in which the variable has the given value.
func (s Study) at(value float64) Setting {
	switch s.Vary {
	case Nodes:
		s.Nodes = int(value)
	case Degree:
		s.Alpha0 = math.Log(value) / math.Log(float64(s.Nodes))
	case Spread:
		s.Spread = value
	case Tolerance:
		s.Epsilon = 1 / value
	}
	return s.Setting
}

// Plan says what to run. Start from [QuickPlan] or [FullPlan].
type Plan struct {
	Studies []Study
	// Mixed lists the settings for the mixed-membership model. Their ε is a mean squared distance from the optimum, in standard errors.
	Mixed []Setting
	// Replicates is the number of graphs for each setting.
	Replicates int
	// MaxPasses ends a run that has drawn so many times the graph's edge ends.
	MaxPasses float64
	Seed      uint64
	// Threads limits the graphs that are worked on at once; 0 means one a core.
	// Each run has one thread, and only its time depends on this.
	Threads int
	// Progress, unless nil, is told the share of the work that is done. Calls never overlap.
	Progress func(done float64)
}

// QuickPlan returns a sweep of up to 8,000 nodes that takes under a minute.
func QuickPlan() Plan {
	sizes := []float64{1000, 2000, 4000, 8000}
	return Plan{Studies: studies(2000, sizes, 0.3, 0.4), Mixed: mixedSettings(400, 0.55, 0.1), Replicates: 2, MaxPasses: 32}
}

// FullPlan returns a sweep of up to 64,000 nodes that takes some minutes.
func FullPlan() Plan {
	sizes := []float64{2000, 4000, 8000, 16_000, 32_000, 64_000}
	return Plan{Studies: studies(16_000, sizes, 0.2, 0.3, 0.4), Mixed: mixedSettings(2000, 0.485, 0.1, 0.01, 1e-4), Replicates: 3, MaxPasses: 64}
}

// studies varies the size at each α₀, and all else at the given number of nodes.
func studies(nodes int, sizes []float64, alpha0s ...float64) (list []Study) {
	base := Setting{Nodes: nodes, Spread: 1, Epsilon: 1e-3}
	for _, base.Alpha0 = range alpha0s {
		list = append(list, Study{base, Nodes, sizes})
	}
	base.Alpha0 = 0.3
	return append(list,
		Study{base, Degree, []float64{6, 9, 12, 16, 20, 24}},
		Study{base, Spread, []float64{1, 2, 4, 8, 16, 128}},
		Study{base, Tolerance, []float64{100, 300, 1000, 3000, 10_000}},
	)
}

// mixedSettings has even and uneven degrees at each ε.
func mixedSettings(nodes int, alpha0 float64, epsilons ...float64) (list []Setting) {
	for _, epsilon := range epsilons {
		list = append(list, Setting{nodes, alpha0, 1, epsilon}, Setting{nodes, alpha0, 8, epsilon})
	}
	return list
}

func (p *Plan) validate() error {
	if len(p.Studies)+len(p.Mixed) == 0 || p.Replicates < 1 || !(p.MaxPasses >= 1) || math.IsInf(p.MaxPasses, 0) || p.Threads < 0 {
		return errors.New("sweep: a plan needs a study, a replicate, a finite limit of at least one pass, and threads that are not negative")
	}
	for _, setting := range p.Mixed {
		if err := setting.validate(); err != nil {
			return fmt.Errorf("sweep: under mixed membership: %w", err)
		}
	}
	for _, study := range p.Studies {
		if !slices.Contains(variables(), study.Vary) || len(study.Values) == 0 {
			return fmt.Errorf("sweep: a study must vary one of %v, over at least one value", variables())
		}
		for _, value := range study.Values {
			if err := study.at(value).validate(); err != nil {
				return fmt.Errorf("sweep: at %s %v: %w", study.Vary, value, err)
			}
		}
	}
	return nil
}
