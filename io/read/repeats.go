package read

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/prose"
)

// repeatRule says what becomes of the rows of one edge.
type repeatRule uint8

const (
	keepRepeats  repeatRule = iota
	dropRepeats             // their values must agree
	countRepeats            // they have no values
	sumRepeats
	sumDiffering // equal values are one value listed again
	meanRepeats
)

// merger turns sorted rows into edges, in place.
type merger struct {
	*sortedRows
	rule     repeatRule
	mirrored bool
	counts   []float64
}

// merge settles a list's direction and merges its repeats.
func (j *job) merge(l *listing, list *graph.EdgeList) error {
	s, err := j.sortRows(list)
	if err != nil {
		return err
	}
	c, err := j.takeCensus(s)
	if err != nil {
		return err
	}
	m := &merger{sortedRows: s}
	if list.Directed, m.mirrored, err = j.chooseDirection(l, c); err != nil {
		return err
	}
	rows, edges := len(list.Edges), c.pairs+c.loops
	if list.Directed {
		edges += c.bothWays
	} else if m.mirrored {
		rows = c.oneWayRows
	}
	// Dropping the direction of a graph that lists each way once leaves a bare graph, not one of counts.
	flattened := !list.Directed && l.declared != undirected && !m.mirrored && c.bothWays > 0 && isStray(rows-edges-c.bothWays, edges)
	switch {
	case flattened && isBare(list.Values) && j.Repeats != "keep" && j.Repeats != "sum":
		m.rule = dropRepeats
		j.note("Found %s listed both ways: each is one edge (--repeats sum counts the ways, --repeats keep keeps them).", prose.Count(c.bothWays, "pair"))
	case flattened && j.Repeats == "" && areCounts(list.Values) && 2*c.unequal <= c.bothWays:
		m.rule = sumDiffering
		j.note("Found %s listed both ways: the same value counts once, and values that differ are added (--repeats sum).", prose.Count(c.bothWays, "pair"))
	case rows > edges:
		m.rule = j.chooseRule(list.Values, rows-edges, edges)
	}
	if m.rule == countRepeats {
		m.counts = make([]float64, len(list.Edges))
	}
	ends, clashes := make([]int, len(s.bounds)-1), make([]clash, len(s.bounds))
	err = j.runner.Run(len(ends), func(_, task int) { ends[task], clashes[task] = m.mergeRange(s.bounds[task], s.bounds[task+1]) })
	for _, c := range clashes {
		clashes[0] = clashes[0].earlier(c)
	}
	if err = cmp.Or(err, m.explain(clashes[0])); err != nil {
		return err
	}
	list.Edges, s.rows = closeGaps(list.Edges, s.bounds, ends), closeGaps(s.rows, s.bounds, ends)
	for _, column := range s.columns {
		column.Numbers = bulk.Pick(j.runner, column.Numbers, s.rows)
	}
	list.Lines = bulk.Pick(j.runner, list.Lines, s.rows)
	if m.counts != nil {
		list.Values = &graph.Column{Name: "count", Numbers: closeGaps(m.counts, s.bounds, ends)}
	}
	if nodes := len(list.Names); c.loops == nodes && c.pairs > 0 && (l.isMatrix || nodes > 2 && c.pairs == nodes*(nodes-1)/2) {
		j.dropConstantDiagonal(list)
	}
	return j.runner.Err()
}

// dropConstantDiagonal drops the loops, of which each node has one, if all have one value: it tells nothing of any node.
func (j *job) dropConstantDiagonal(list *graph.EdgeList) {
	var kept []int32
	first := slices.IndexFunc(list.Edges, func(e graph.Edge) bool { return e.From == e.To })
	for i, e := range list.Edges {
		if e.From != e.To {
			kept = append(kept, int32(i))
		} else if v := list.Values; v != nil && !nearlyEqual(v.Numbers[i], v.Numbers[first], 0) {
			return
		}
	}
	list.Edges, list.Lines = bulk.Pick(j.runner, list.Edges, kept), bulk.Pick(j.runner, list.Lines, kept)
	for _, column := range columnsOf(list) {
		column.Numbers = bulk.Pick(j.runner, column.Numbers, kept)
	}
	j.note("Left out the diagonal, which is the same for every node.")
}

// closeGaps joins the ranges from each start to its end.
func closeGaps[T any](items []T, starts, ends []int) []T {
	if items == nil {
		return nil
	}
	length := 0
	for i, end := range ends {
		if length < starts[i] {
			copy(items[length:], items[starts[i]:end])
		}
		length += end - starts[i]
	}
	return items[:length]
}

func (j *job) chooseRule(values *graph.Column, extra, edges int) repeatRule {
	choose := func(rule repeatRule, outcome string) repeatRule {
		j.note("Found %s of a pair listed before: %s.", prose.Count(extra, "repeat"), outcome)
		return rule
	}
	stray := isStray(extra, edges) && j.Repeats != "sum"
	switch {
	case j.Repeats == "keep":
		return choose(keepRepeats, "each is an edge of its own (--repeats)")
	case values == nil && (j.Weight == none || j.Repeats == "mean"):
		return choose(dropRepeats, "each pair is one edge (--repeats keep)")
	case stray && isBare(values):
		return choose(dropRepeats, "so few are dropped as strays (--repeats sum counts them, --repeats keep keeps them)")
	case values == nil:
		return choose(countRepeats, "each pair is one edge whose value is its count (--repeats keep, --weight none)")
	case values.Levels != nil:
	case j.Repeats == "mean":
		return choose(meanRepeats, "each pair is one edge with the mean of its values (--repeats)")
	case j.Repeats == "sum" || areCounts(values):
		return choose(sumRepeats, "each pair is one edge with the sum of its values (--repeats keep or mean)")
	case j.Repeats == "merge":
		return choose(sumDiffering, "each pair is one edge, and values that differ are added (--repeats keep or mean)")
	}
	return choose(dropRepeats, "the values agree, so each pair is one edge with that value (--repeats keep or sum)")
}

// isBare reports values that are absent or all the same.
func isBare(values *graph.Column) bool {
	return values == nil || !slices.ContainsFunc(values.Numbers, func(x float64) bool { return x != values.Numbers[0] })
}

func areCounts(values *graph.Column) bool {
	return values.Levels == nil && !hasWord(values.Name, rankWords) && allKnown(values.Numbers, func(x float64) bool { return x >= 0 && x == math.Trunc(x) })
}

// mergeRange writes the edges of some pairs over their rows and returns where they end.
func (m *merger) mergeRange(start, limit int) (written int, first clash) {
	edges := m.Edges[:limit]
	if m.rule == keepRepeats && !m.mirrored {
		for i := start; i < limit; i++ {
			edges[i] = m.unfold(edges[i])
		}
		return limit, first
	}
	for written = start; start < limit; {
		reversed, end := pairAt(edges, start)
		from, to := start, end
		switch {
		case m.mirrored:
			from, to = m.oneWay(start, reversed, end)
		case m.Directed && start < reversed:
			to, end = reversed, reversed
		}
		if m.rule != keepRepeats {
			if to-from > 1 && m.rows != nil {
				first = first.earlier(m.combine(edges[from], m.rows[from:to]))
			}
			if m.counts != nil {
				m.counts[written] = float64(to - from)
			}
			to = from + 1
		}
		for i := from; i < to; i++ {
			if edges[written] = m.unfold(edges[i]); m.rows != nil {
				m.rows[written] = m.rows[i]
			}
			written++
		}
		start = end
	}
	return written, first
}

func (m *merger) unfold(e graph.Edge) graph.Edge {
	swap := (e.From ^ e.To>>1) & -(e.To & 1)
	if !m.Directed {
		swap = 0
	}
	return graph.Edge{From: e.From ^ swap, To: e.To>>1 ^ swap}
}

// combine gives the first of an edge's rows the value of them all.
func (m *merger) combine(e graph.Edge, rows []int32) clash {
	slices.SortStableFunc(rows, m.compareRows) // a sum must not depend on the order of the lines
	conflict := func(a, b int32, what, remedy string) clash {
		return clash{m.unfold(e), [2]int32{min(m.Lines[a], m.Lines[b]), max(m.Lines[a], m.Lines[b])}, what, remedy}
	}
	for _, c := range m.Covariates {
		for _, row := range rows[1:] {
			if cmp.Compare(c.Numbers[row], c.Numbers[rows[0]]) != 0 {
				return conflict(rows[0], row, c.Name, "pass --repeats keep to make each row an edge")
			}
		}
	}
	if m.Values == nil {
		return clash{}
	}
	numbers, known := m.Values.Numbers, rows
	for len(known) > 1 && math.IsNaN(numbers[known[0]]) {
		known = known[1:]
	}
	first, last, sum := known[0], known[len(known)-1], 0.0
	for _, row := range known {
		sum += numbers[row]
	}
	switch agree := nearlyEqual(numbers[first], numbers[last], 0); {
	case agree && m.rule != sumRepeats:
		sum = numbers[first]
	case m.Values.Levels != nil:
		return conflict(first, last, "value", "pass --repeats keep to make each row an edge, or --weight none")
	case m.rule == dropRepeats:
		return conflict(first, last, "value", "the values are not counts, so choose --repeats keep, --repeats sum or --repeats mean")
	case m.rule == meanRepeats:
		sum /= float64(len(known))
	}
	numbers[rows[0]] = sum
	return clash{}
}

// clash is two rows of one edge that cannot be merged. The zero value is none.
type clash struct {
	edge         graph.Edge
	lines        [2]int32
	what, remedy string
}

// earlier returns the clash that a reader of the file would meet first.
func (c clash) earlier(other clash) clash {
	if c.remedy == "" || other.remedy != "" && other.lines[1] < c.lines[1] {
		return other
	}
	return c
}

func (m *merger) explain(c clash) error {
	if c.remedy == "" {
		return nil
	}
	from, to, where := m.Names[c.edge.From], m.Names[c.edge.To], "listed before"
	if !m.Directed && from > to {
		from, to = to, from
	}
	if c.lines[0] > 0 {
		where = fmt.Sprintf("on line %d too,", c.lines[0])
	}
	return errorAt(int(c.lines[1]), "the pair %.60q, %.60q is %s with another %s; %s", from, to, where, c.what, c.remedy)
}
