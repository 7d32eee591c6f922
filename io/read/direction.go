package read

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
)

// sortedRows is an edge list in which the rows of each unordered pair stand
// together. Its edges are folded: From is the lower end, and To is twice the
// higher end, plus 1 if the row had them the other way round.
type sortedRows struct {
	*graph.EdgeList
	columns []*graph.Column
	// rows gives each edge's place in the columns, where there are any.
	rows []int32
	// scales holds the size of each column's numbers.
	scales []float64
	// bounds cut the edges into tasks, between pairs.
	bounds []int
}

func (j *job) sortRows(list *graph.EdgeList) (*sortedRows, error) {
	s := &sortedRows{EdgeList: list, columns: columnsOf(list), bounds: []int{0}}
	edges := list.Edges
	err := j.runner.Chunks(len(edges), func(_, from, to int) {
		for i, e := range edges[from:to] {
			edges[from+i] = graph.Edge{From: min(e.From, e.To), To: max(e.From, e.To)<<1 | int32(uint32(e.To-e.From)>>31)}
		}
	})
	for _, c := range s.columns {
		s.scales = append(s.scales, scaleOf(c.Numbers))
	}
	if len(s.columns) > 0 {
		s.rows = bulk.Indices(len(edges))
	}
	if err = cmp.Or(err, bulk.Sort(j.runner, edges, s.rows)); err != nil {
		return nil, err
	}
	for at := 0; at < len(edges); {
		_, at = pairAt(edges, min(at+bulk.ChunkSize, len(edges))-1)
		s.bounds = append(s.bounds, at)
	}
	return s, nil
}

// pairAt returns where a pair's reversed rows start and where they end.
func pairAt(edges []graph.Edge, start int) (reversed, end int) {
	forward := graph.Edge{From: edges[start].From, To: edges[start].To &^ 1}
	for reversed, end = start, start; end < len(edges) && edges[end].From == forward.From && edges[end].To&^1 == forward.To; end++ {
		reversed += int(^edges[end].To & 1)
	}
	return reversed, end
}

// census counts how the pairs are listed. Loops are not pairs.
type census struct {
	pairs, bothWays, loops int
	// unequal counts pairs whose two ways differ in value, and uneven the rows that one way has more than the other.
	unequal, uneven int
	// oneWayRows counts the rows that are left if each pair is taken one way only.
	oneWayRows int
}

func (j *job) takeCensus(s *sortedRows) (census, error) {
	tasks := make([]census, len(s.bounds)-1)
	err := j.runner.Run(len(tasks), func(_, task int) {
		var c census
		edges := s.Edges[:s.bounds[task+1]]
		for start := s.bounds[task]; start < len(edges); {
			if e := edges[start]; start+1 < len(edges) && bulk.Key(e)|1 < bulk.Key(edges[start+1]) && e.From != e.To>>1 {
				c.pairs, c.oneWayRows, start = c.pairs+1, c.oneWayRows+1, start+1 // the usual pair, listed once
				continue
			}
			reversed, end := pairAt(edges, start)
			from, to := s.oneWay(start, reversed, end)
			if c.oneWayRows += to - from; edges[start].From == edges[start].To>>1 {
				c.loops++
			} else if c.pairs++; start < reversed && reversed < end {
				c.bothWays++
				c.uneven += 2*(to-from) - (end - start)
				if s.rows != nil && !s.sameValues(s.rows[start:reversed], s.rows[reversed:end]) {
					c.unequal++
				}
			}
			start = end
		}
		tasks[task] = c
	})
	var all census
	for _, c := range tasks {
		all = census{all.pairs + c.pairs, all.bothWays + c.bothWays, all.loops + c.loops,
			all.unequal + c.unequal, all.uneven + c.uneven, all.oneWayRows + c.oneWayRows}
	}
	return all, err
}

// oneWay returns the rows that stand for a pair listed both ways: those of the way that has more.
func (s *sortedRows) oneWay(start, reversed, end int) (from, to int) {
	if end-start == 2 && s.Edges[start].From == s.Edges[start].To>>1 && (s.rows == nil || s.compareRows(s.rows[start], s.rows[start+1]) == 0) {
		return start, start + 1 // some programs write a loop both ways too
	}
	if reversed-start == end-reversed && s.rows != nil && s.compareRows(s.rows[start], s.rows[reversed]) > 0 {
		return reversed, end // where last digits differ, the order of the lines must not choose
	}
	if reversed-start >= end-reversed {
		return start, reversed
	}
	return reversed, end
}

func (s *sortedRows) compareRows(a, b int32) int {
	for _, c := range s.columns {
		if order := cmp.Compare(c.Numbers[a], c.Numbers[b]); order != 0 {
			return order
		}
	}
	return 0
}

// sameValues reports whether two ways have the same values, a lone value perhaps more often in one. It sorts them.
func (s *sortedRows) sameValues(a, b []int32) bool {
	slices.SortStableFunc(a, s.compareRows)
	slices.SortStableFunc(b, s.compareRows)
	return slices.EqualFunc(a, b, s.agree) || s.agree(a[0], b[len(b)-1]) && s.agree(b[0], a[len(a)-1])
}

// agree reports whether two rows have the same numbers, but for the last digits of fractions.
func (s *sortedRows) agree(a, b int32) bool {
	for i, c := range s.columns {
		if !nearlyEqual(c.Numbers[a], c.Numbers[b], s.scales[i]) {
			return false
		}
	}
	return true
}

// nearlyEqual allows for single precision and for rounding to six decimals, in a column whose numbers have the given size.
func nearlyEqual(x, y, scale float64) bool {
	const precision = 2e-6
	return cmp.Compare(x, y) == 0 || (x != math.Trunc(x) || y != math.Trunc(y)) && math.Abs(x-y) <= precision*max(math.Abs(x), math.Abs(y), scale)
}

// scaleOf returns the largest size among some numbers, or 1 if that is less.
func scaleOf(numbers []float64) (scale float64) {
	for _, x := range numbers {
		if math.Abs(x) > scale {
			if scale = math.Abs(x); scale >= 1 {
				return 1
			}
		}
	}
	return scale
}

// isStray reports whether extra rows are few enough to be slips and not counts.
func isStray(extra, edges int) bool { return extra <= max(edges/20, min(edges/10, 5)) }

// chooseDirection reports whether the graph is directed and, if not, whether its pairs stand both ways.
func (j *job) chooseDirection(l *listing, c census) (isDirected, mirrored bool, err error) {
	mirrored = c.pairs > 0 && c.bothWays == c.pairs && c.unequal == 0 && isStray(c.uneven, c.pairs)
	if l.mustMirror && c.pairs > 0 && !mirrored {
		return false, false, errors.New("the format lists each edge at both its ends with one weight, and this file does not")
	}
	reason := fmt.Sprintf("%d of %s are listed both ways", c.bothWays, prose.Count(c.pairs, "pair"))
	switch {
	case j.Directed || j.Undirected:
		isDirected, reason = j.Directed, ""
	case l.declared != undeclared:
		isDirected, reason = l.declared == directed, "the file declares it"
	case l.sides != nil:
		reason = "edges join two kinds of node"
	case mirrored:
		reason = "every pair is listed both ways, and counts once"
	case l.hint != "":
		isDirected, reason = true, l.hint
	case c.bothWays == 0:
		reason = "no pair is listed both ways"
	default:
		isDirected = c.bothWays >= (c.pairs+99)/100
		if c.bothWays == c.pairs {
			reason += ", but with differing values or counts"
		} else if !isDirected {
			reason = "only " + reason
		}
	}
	switch {
	case reason == "":
	case isDirected:
		j.note("The graph is directed: %s (--undirected).", reason)
	default:
		j.note("The graph is undirected: %s (--directed).", reason)
	}
	return isDirected, mirrored && !isDirected, nil
}
