package sampler

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/modeltest"
)

func started(t *testing.T, c modeltest.Tiny) (*Sampler, modeltest.Parameters) {
	s, err := New(c.Graph, c.Model, c.Start, Settings{Seed: 1, Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s, c.RandomParameters(s.Likelihood)
}

// exactMarginals enumerates every assignment that keeps the sides and leaves no block empty.
func exactMarginals(c modeltest.Tiny, p modeltest.Parameters, sides []uint8) [][]float64 {
	blocks, z, total := len(sides), make([]uint16, c.Graph.NodeCount()), 0.0
	marginals := make([][]float64, len(z))
	for i := range marginals {
		marginals[i] = make([]float64, blocks)
	}
	var visit func(node, used int)
	visit = func(node, used int) {
		if node < len(z) {
			for block := range blocks {
				if z[node] = uint16(block); int(sides[block]) == c.Graph.Side(node) {
					visit(node+1, used|1<<block)
				}
			}
		} else if used == 1<<blocks-1 {
			weight := math.Exp(c.LogJoint(p, z))
			total += weight
			for i, block := range z {
				marginals[i][block] += weight
			}
		}
	}
	visit(0, 0)
	for _, row := range marginals {
		floats.Scale(1/total, row)
	}
	return marginals
}

func sweep(t *testing.T, s *Sampler, sweeps int) {
	for range sweeps {
		if err := s.Sweep(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSamplerMatchesEnumeration(t *testing.T) {
	for _, c := range modeltest.TinyCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			s, p := started(t, c)
			errors := exactMarginals(c, p, s.Sides)
			const runs = 100 // short ones, as in a fit, since a tally has single precision
			for range runs {
				s.SetParameters(p.Totals, counts.Totals{})
				s.Tally()
				sweep(t, s, 2000)
				for node := range errors {
					blocks, probabilities := s.Probabilities(node, nil, nil)
					for i, block := range blocks {
						errors[node][block] -= float64(probabilities[i]) / runs
					}
				}
			}
			worst := floats.Norm(slices.Concat(errors...), math.Inf(1))
			if t.Logf("largest error %.4f", worst); !(worst <= 0.01) {
				t.Error("a marginal is more than 0.01 from exact")
			}
		})
	}
}

func TestSamplerSurvivesParametersThatAreNotFinite(t *testing.T) {
	s, p := started(t, modeltest.TinyCases(t)[0])
	floats.Scale(math.NaN(), p.Numbers)
	s.SetParameters(p.Totals, counts.Totals{})
	before := slices.Clone(s.Blocks())
	s.Tally()
	if sweep(t, s, 3); !slices.Equal(s.Blocks(), before) {
		t.Errorf("the nodes moved from %v to %v", before, s.Blocks())
	}
}
