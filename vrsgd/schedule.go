package vrsgd

import (
	"errors"
	"math"
	"math/bits"
	"slices"
)

// DefaultAlpha is the exponent α of the step 1/(L·n^α). The theory needs 3/4 < α < 1.
const DefaultAlpha = 0.9

// Schedule says how many items an epoch draws and how far it moves. The theory
// gives orders, not constants, so a caller may scale any of its numbers.
type Schedule struct {
	Classes []Class
	// Minibatch is the number of inner steps that are taken as one; 0 means 1.
	Minibatch int

	members      [][]int32 // by class
	degree       func(item int) int
	sweepBatches int
}

// Class is a set of items that share a step and a batch size.
type Class struct {
	// Items is the number of items in the class.
	Items     int `json:"items"`
	MinDegree int `json:"d_min"`
	MaxDegree int `json:"d_max"`
	// Units is the class's amount of data: its items, or their edge ends.
	Units int `json:"units"`
	// Step is γ·L, and InnerSteps is the class's part of m.
	Step       float64 `json:"step"`
	InnerSteps float64 `json:"inner_steps"`
	// SnapshotBatch is the class's part of n₁. Without a snapshot batch the
	// loop is plain stochastic gradient descent.
	SnapshotBatch float64 `json:"snapshot_batch"`
}

// IndependentSchedule is Corollary 1's schedule for n independent items:
// γ = 1/(L·n^α) and m = n₁ = n^(2α/3).
func IndependentSchedule(n int, alpha float64) Schedule {
	return NetworkSchedule(n, func(int) int { return 1 }, alpha)
}

// NetworkSchedule is Theorem 5's schedule for the nodes of a network, with the
// step multiplied by d_min/d_max. Nodes of degree 0 are never drawn.
func NetworkSchedule(nodes int, degree func(node int) int, alpha float64) Schedule {
	return classify(nodes, degree, alpha, func(int) int { return 0 })
}

// ClassSchedule groups nodes into classes whose degrees differ by less than a
// factor of two, and gives each the NetworkSchedule of its own d_min and d_max.
// The two agree on a graph with one class.
func ClassSchedule(nodes int, degree func(node int) int, alpha float64) Schedule {
	least := math.MaxInt
	for node := range nodes {
		if d := degree(node); d > 0 {
			least = min(least, d)
		}
	}
	return classify(nodes, degree, alpha, func(d int) int { return bits.Len(uint(d/least)) - 1 })
}

func classify(items int, degree func(int) int, alpha float64, classOf func(degree int) int) Schedule {
	classes, members := make([]Class, bits.UintSize), make([][]int32, bits.UintSize)
	n := 0.0
	for item := range items {
		d := degree(item)
		if d <= 0 {
			continue
		}
		class := classOf(d)
		c := &classes[class]
		if c.Items == 0 || d < c.MinDegree {
			c.MinDegree = d
		}
		c.MaxDegree = max(c.MaxDegree, d)
		c.Items++
		c.Units += d
		members[class] = append(members[class], int32(item))
		n++
	}
	classes = slices.DeleteFunc(classes, func(c Class) bool { return c.Items == 0 })
	members = slices.DeleteFunc(members, func(m []int32) bool { return m == nil })
	for i := range classes {
		c := &classes[i]
		c.Step = float64(c.MinDegree) / float64(c.MaxDegree) / math.Pow(n, alpha)
		// With d_min = n^α₀ and α₁ = (2α − α₀)/3, both m = n^α₁ and
		// n₁ = n^(2(α−α₁))/d_min come to this.
		c.InnerSteps = float64(c.Items) / n * math.Pow(n, 2*alpha/3) / math.Cbrt(float64(c.MinDegree))
		c.SnapshotBatch = c.InnerSteps
	}
	return Schedule{Classes: classes, members: members, degree: degree}
}

// Step returns γ·L: the classes' steps, weighted by their shares of the data.
func (s Schedule) Step() float64 {
	return s.sum(func(c *Class) float64 { return c.Step * float64(c.Units) }) / max(1, s.Units())
}

// InnerSteps returns m, the number of items that an epoch's inner steps draw.
func (s Schedule) InnerSteps() float64 { return s.sum(innerSteps) }

// SnapshotBatch returns n₁, the number of items behind a snapshot's gradient.
func (s Schedule) SnapshotBatch() float64 { return s.sum(snapshotBatch) }

// Items returns the number of items that can be drawn.
func (s Schedule) Items() int { return int(s.sum(func(c *Class) float64 { return float64(c.Items) })) }

// Units returns the amount of data: the number of items, or of edge ends.
func (s Schedule) Units() float64 { return s.sum(func(c *Class) float64 { return float64(c.Units) }) }

// Scaled returns the schedule with γ, m and n₁ multiplied by the given factors.
// A snapshot factor of 0 gives plain stochastic gradient descent.
func (s Schedule) Scaled(step, inner, snapshot float64) Schedule {
	s.Classes = slices.Clone(s.Classes)
	for i := range s.Classes {
		c := &s.Classes[i]
		c.Step *= step
		c.InnerSteps *= inner
		c.SnapshotBatch *= snapshot
	}
	return s
}

// Sweeping returns the schedule in which each epoch draws every item once, in
// so many fixed batches, from 1 to 255. The first is the snapshot's, and a step
// follows each. It suits a problem with a FullGradient, whose draws are wanted too.
func (s Schedule) Sweeping(batches int) Schedule {
	s.sweepBatches = min(max(batches, 1), math.MaxUint8)
	return s
}

// SweepStep is γ·L times the items in a batch of a Sweeping schedule, and at most 1: a Newton step.
func (s Schedule) SweepStep() float64 {
	return min(1, s.Step()*float64(s.Items())/float64(max(1, s.sweepBatches)))
}

func innerSteps(c *Class) float64    { return c.InnerSteps }
func snapshotBatch(c *Class) float64 { return c.SnapshotBatch }

func (s Schedule) sum(of func(*Class) float64) float64 {
	total := 0.0
	for i := range s.Classes {
		total += of(&s.Classes[i])
	}
	return total
}

func (s Schedule) validate() error {
	if len(s.Classes) == 0 || len(s.Classes) != len(s.members) {
		return errors.New("vrsgd: the schedule has no items, or not the classes that it was made with")
	}
	for _, c := range s.Classes {
		if !(c.Step > 0 && c.InnerSteps > 0 && c.SnapshotBatch >= 0) || math.IsInf(c.Step+c.InnerSteps+c.SnapshotBatch, 0) {
			return errors.New("vrsgd: the schedule's steps and batches must be positive and finite")
		}
	}
	return nil
}
