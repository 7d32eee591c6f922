package read

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
)

// FeatureTable is a table with a row for each feature of each node: node, feature and perhaps count.
type FeatureTable struct {
	rows     *Labels
	features []string
	counts   []float64 // nil without that column
}

// FeatureFileOf reads one for the nodes of a graph. Of the options, it uses only Encoding and Threads.
func FeatureFileOf(ctx context.Context, g *graph.Graph, path string, options Options) (*FeatureTable, error) {
	rows, err := readLabels(ctx, path, options, namesOf(g), featureTable)
	if err != nil {
		return nil, err
	}
	columns, names := rows.columns, rows.Columns()
	feature, count := indexFold(names, "feature"), slices.IndexFunc(names, func(name string) bool { return weightRank(name) > 0 })
	if feature >= 0 && count >= 0 {
		columns = []graph.Attribute{columns[feature], columns[count]}
	}
	if len(columns) == 0 || len(columns) > 2 {
		return nil, &Error{File: rows.file, Err: errors.New("features need two or three columns: node, feature and perhaps count. " +
			"For a table with a column for each attribute, use --nodes and --attributes")}
	}
	t := &FeatureTable{rows: rows, features: columns[0].Texts}
	if len(columns) == 1 {
		return t, nil
	}
	t.counts = columns[1].Numbers()
	for row, text := range columns[1].Texts {
		if t.counts == nil && !isNumber(text) || t.counts != nil && t.features[row] != "" && !(t.counts[row] >= 0) {
			return nil, &Error{rows.file, rows.lines[row], fmt.Errorf("the count %.60q is not a number of at least 0", text)}
		}
	}
	if t.counts == nil {
		return nil, &Error{File: rows.file, Err: errors.New("the counts must be plain, finite numbers")}
	}
	return t, nil
}

// Of returns the features of a graph's nodes. Those of a repeated row add up.
func (t *FeatureTable) Of(g *graph.Graph) (*graph.Features, error) {
	type entry struct {
		node, feature int32
		count         float64
	}
	numbers := map[string]int32{}
	for _, name := range t.features {
		numbers[name] = 0
	}
	f := &graph.Features{Names: slices.Sorted(maps.Keys(numbers)), Starts: make([]uint32, g.NodeCount()+1)}
	for number, name := range f.Names {
		numbers[name] = int32(number)
	}
	entries, node := make([]entry, 0, len(t.features)), 0
	for row, name := range t.features {
		var found int
		if node, found = t.rows.find(g, row, node); found > 1 {
			return nil, t.rows.onBothSides(row)
		}
		count := 1.0
		if t.counts != nil {
			count = t.counts[row]
		}
		if found == 1 && name != "" && float32(count) > 0 {
			entries = append(entries, entry{int32(node), numbers[name], count})
		}
	}
	if len(entries) == 0 {
		return nil, &Error{t.rows.file, t.rows.lines[0], fmt.Errorf("no node of the graph has a feature in this table, which starts with the node %.60q", t.rows.names[0])}
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.node != b.node {
			return int(a.node - b.node)
		}
		return cmp.Or(int(a.feature-b.feature), cmp.Compare(a.count, b.count))
	})
	for i, e := range entries {
		if i == 0 || e.node != entries[i-1].node || e.feature != entries[i-1].feature {
			f.Held, f.Counts = append(f.Held, e.feature), append(f.Counts, 0)
			f.Starts[e.node+1]++
		}
		sum := &f.Counts[len(f.Counts)-1]
		*sum = float32(min(float64(*sum)+e.count, math.MaxFloat32))
	}
	for node := range g.NodeCount() {
		f.Starts[node+1] += f.Starts[node]
	}
	return f, nil
}

// Strangers returns the names in the table that are not a graph's, once each.
func (t *FeatureTable) Strangers(g *graph.Graph) (names []string) {
	return slices.Compact(slices.Sorted(slices.Values(t.rows.Strangers(g))))
}
