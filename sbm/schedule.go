package sbm

import (
	"fmt"
	"math"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/vrsgd"
)

// maxDegreeRatio is the largest d_max/d_min that counts as degrees of one order.
const maxDegreeRatio = 10

// ScheduleDescription gives the estimator's schedule on a graph, and says
// whether the graph meets the conditions of its convergence theory.
type ScheduleDescription struct {
	Name Schedule `json:"name"`
	// Alpha sets the step, 1/(L·n^α). Alpha0 is the exponent in d_min = n^α₀.
	// Nodes without edges count in neither n nor d_min.
	Alpha  float64 `json:"alpha"`
	Alpha0 float64 `json:"alpha0"`
	// Step is γ·L, InnerSteps is m and SnapshotBatch is n₁. A fit takes inner
	// steps in minibatches, and lengthens an epoch that would hold under two.
	Step          float64       `json:"step"`
	InnerSteps    float64       `json:"inner_steps"`
	SnapshotBatch float64       `json:"snapshot_batch"`
	Classes       []vrsgd.Class `json:"classes"`
	// InsideTheory is set where d_min is above ln n and d_max is at most ten times d_min.
	InsideTheory bool `json:"inside_theory"`
	// Verdict says so in plain words.
	Verdict string `json:"verdict"`
}

// DescribeSchedule describes the named schedule on a graph. The empty name means ClassSchedule.
func DescribeSchedule(g *graph.Graph, name Schedule) ScheduleDescription {
	if name != PaperSchedule {
		name = ClassSchedule
	}
	return describeSchedule(g, name, newSchedule(g, name))
}

func newSchedule(g *graph.Graph, name Schedule) vrsgd.Schedule {
	if name == PaperSchedule {
		return vrsgd.NetworkSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)
	}
	return vrsgd.ClassSchedule(g.NodeCount(), g.Degree, vrsgd.DefaultAlpha)
}

func describeSchedule(g *graph.Graph, name Schedule, s vrsgd.Schedule) ScheduleDescription {
	d := ScheduleDescription{Name: name, Alpha: vrsgd.DefaultAlpha, Step: s.Step(), InnerSteps: s.InnerSteps(), SnapshotBatch: s.SnapshotBatch()}
	if g.EdgeCount() == 0 {
		d.Verdict = "The graph has no edges, so there is nothing to estimate."
		return d
	}
	d.Classes = s.Classes
	least, most := s.Classes[0].MinDegree, s.Classes[len(s.Classes)-1].MaxDegree
	logNodes := math.Log(float64(max(2, s.Items())))
	d.Alpha0 = math.Log(float64(least)) / logNodes
	dense, even := float64(least) > logNodes, most <= maxDegreeRatio*least
	d.InsideTheory = dense && even
	if d.InsideTheory {
		d.Verdict = fmt.Sprintf("The graph is inside the theory's conditions: its degrees, %d to %d, are of one order and above ln n = %.1f.", least, most, logNodes)
		return d
	}
	sparse := fmt.Sprintf("its least degree, %d, is not above ln n = %.1f", least, logNodes)
	uneven := fmt.Sprintf("its degrees, %d to %d, are not of one order", least, most)
	reason := sparse + ", and " + uneven
	if dense {
		reason = uneven
	} else if even {
		reason = sparse
	}
	d.Verdict = "The graph is outside the theory's conditions: " + reason + ". That is usual for real graphs; a fit checks its own convergence and says if it fails."
	return d
}
