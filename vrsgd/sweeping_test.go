package vrsgd_test

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/netfit/netfit/vrsgd"
)

// means has a parameter for each mean, and notes which items each epoch draws.
type means struct {
	targets []float64
	drawn   []int
}

func (m *means) Draw(_ []float64, batch []vrsgd.Item, _ *rand.Rand) {
	for _, item := range batch {
		m.drawn[item.Index]++
	}
}

func (m *means) Gradient(dst, theta []float64) { floats.SubTo(dst, theta, m.targets[:len(theta)]) }

func TestASweepDrawsEachItemOnceAndThetaCanGrow(t *testing.T) {
	const items, epochs = 101, 40
	degree := func(item int) int { return item % 9 }
	m := &means{targets: []float64{3, -2}, drawn: make([]int, items)}
	further := [][]float64{nil, {7}}
	result, err := vrsgd.Minimize(t.Context(), vrsgd.Problem{
		Model: m, Schedule: vrsgd.ClassSchedule(items, degree, vrsgd.DefaultAlpha).Sweeping(3), Start: []float64{0}, FullGradient: m.Gradient,
		Grow: func() (added []float64) {
			added, further = further[0], append(further[1:], nil)
			return added
		},
	}, vrsgd.Settings{MaxEpochs: epochs, KeepGoing: true})
	if err != nil {
		t.Fatal(err)
	}
	if !floats.EqualApprox(result.Theta, m.targets, 1e-6) {
		t.Errorf("θ is %v, want %v", result.Theta, m.targets)
	}
	for item, draws := range m.drawn {
		if draws != epochs*min(degree(item), 1) {
			t.Errorf("item %d, of degree %d, was drawn %d times in %d epochs", item, degree(item), draws, epochs)
		}
	}
}
