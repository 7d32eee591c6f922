package read

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// A table's layout is guessed from its first rows. The checks here hold the guesses against all rows.

// firstRow is a guess about a table's first row, which the whole graph may belie. Its line is 0 if there was none.
type firstRow struct {
	line     int
	ends     [2]string
	isHeader bool
	// numbered counts the cells if they are the 0,1,2 that pandas writes for columns without names.
	numbered int
	// leaps says that the next row has only higher numbers than a sorted list, or one numbered as it goes, would have.
	leaps bool
}

// confirm stops where a supposed header names two nodes, or a supposed edge looks like a header or the graph's size.
func (f firstRow) confirm(g *graph.Graph, rows int) error {
	const enoughRows = 50
	source, hasSource := g.Find(f.ends[0], 0)
	target, hasTarget := g.Find(f.ends[1], min(g.SideCounts()[1], 1))
	if f.line == 0 || !hasSource || !hasTarget {
		return nil
	}
	doubtful := f.isHeader && !isNumber(f.ends[0])
	if !f.isHeader && rows >= enoughRows && g.Degree(target) == 1 {
		if isNumber(f.ends[0]) {
			doubtful = f.ends[1] == fmt.Sprint(rows-1) && g.NodeCount() < rows-1
		} else {
			doubtful = g.Degree(source) == 1 && !hasDigit(f.ends[0]) && lonePairs(g) == 1
		}
	}
	if f.numbered > 0 && !f.isHeader && rows >= enoughRows {
		doubtful = doubtful || f.numbered > 2 || f.leaps || g.Degree(source) == 1 // 0,1 alone is the first edge of many a graph
	}
	if doubtful {
		return errorAt(f.line, "%.80q may be a header or an edge; choose with --header yes or --header no", strings.Join(f.ends[:], ", "))
	}
	return nil
}

// lonePairs counts the edges that touch no other.
func lonePairs(g *graph.Graph) (n int) {
	for _, e := range g.Edges() {
		if g.Degree(int(e.From)) == 1 && g.Degree(int(e.To)) == 1 {
			n++
		}
	}
	return n
}

// fewestNodes is how many different numbers a third column needs before it may hold nodes.
const fewestNodes = 5

// endGuess is a table whose ends were taken from their places, and the column of whole numbers after them.
type endGuess struct {
	// columns are the source's, the target's and the third's, counting from 1.
	columns [3]int
	third   *textColumn
}

// reviewEnds stops where the third column is more like one end than the other end is, and tells repeated pairs
// apart. The other end is then a layer or a time, as in "layer source target weight".
func (j *job) reviewEnds(l *listing) error {
	guess := l.guess
	if l.guess = nil; guess == nil {
		return nil
	}
	const source, target, third = 1, 2, 4
	const leastLikeness, sureLikeness = 0.1, 0.8
	roles := make([]uint8, len(l.names))
	for _, e := range l.edges {
		roles[e.From] |= source
		roles[e.To] |= target
	}
	ends := likeness(roles, source|target)
	if ends > sureLikeness {
		return nil
	}
	numbers := distinctNumbers(guess.third, int(float64(len(l.names))/leastLikeness))
	if len(numbers) < max(fewestNodes, len(l.names)/100) {
		return nil
	}
	for node, name := range l.names {
		n, isNumber := smallNumber([]byte(name))
		if isNumber && numbers[n] {
			roles[node] |= third
			delete(numbers, n)
		}
	}
	roles = slices.Concat(roles, slices.Repeat([]uint8{third}, len(numbers)))
	for end, role := range []uint8{source, target} {
		if likeness(roles, role|third) > max(ends, leastLikeness) && j.repeatsPairs(l) {
			return errOtherEnds(guess.columns[0], guess.columns[1], guess.columns[end], guess.columns[2])
		}
	}
	return nil
}

// distinctNumbers returns the small numbers in a column, or nil if there are more than a limit.
func distinctNumbers(c *textColumn, limit int) map[int32]bool {
	numbers := map[int32]bool{}
	var recent [1 << 10]int32 // spares most rows the map
	for _, cell := range c.all() {
		if n, ok := smallNumber(cell); ok && recent[n%int32(len(recent))] != n+1 {
			if numbers[n], recent[n%int32(len(recent))] = true, n+1; len(numbers) > limit {
				return nil
			}
		}
	}
	return numbers
}

// likeness is the Jaccard index of two columns' names, each of which has a bit set for each column that it stands in.
func likeness(roles []uint8, columns uint8) float64 {
	both, either := 0.0, 0.0
	for _, role := range roles {
		if role&columns == columns {
			both++
		}
		if role&columns != 0 {
			either++
		}
	}
	return both / either
}

// repeatsPairs reports more rows that repeat another's source and target than can be slips.
func (j *job) repeatsPairs(l *listing) bool {
	edges := slices.Clone(l.edges)
	_ = bulk.Sort(j.runner, edges, nil) // fails only with the context, which the caller sees
	distinct := len(slices.Compact(edges))
	return !isStray(len(edges)-distinct, distinct)
}

// isClock reports whether an unnamed column counts layers, or time from some start of its own: it never falls, and tells the rows
// of a pair apart. If it does only one of these, and is spread too evenly for counts, it may as well hold values.
func (j *job) isClock(l *listing, numbers []float64) (bool, error) {
	if !l.valueUnnamed {
		return false, nil
	}
	rises := len(numbers) >= manyNames && slices.IsSorted(numbers) && numbers[0] < numbers[len(numbers)-1]
	if rises && j.repeatsPairs(l) {
		return true, nil
	}
	if !allKnown(numbers, func(x float64) bool { return x == math.Trunc(x) }) || !isEvenlySpread(numbers) || !rises && (j.Repeats != "" || !j.repeatsPairs(l)) {
		return false, nil
	}
	column := strings.TrimPrefix(l.value.name, "column ")
	return false, fmt.Errorf("column %s may hold times or values; choose with --weight none or --weight %[1]s", column)
}

// isEvenlySpread reports numbers of many sizes that do not crowd at the bottom of their range, as counts do.
func isEvenlySpread(numbers []float64) bool {
	const enoughSizes = 50
	var sample []float64
	for i := 0; i < len(numbers); i += 1 + len(numbers)/4096 {
		sample = append(sample, numbers[i])
	}
	slices.Sort(sample)
	least, median, most := sample[0], sample[len(sample)/2], sample[len(sample)-1]
	return 8*(median-least) > most-least && len(slices.Compact(sample)) >= enoughSizes
}
