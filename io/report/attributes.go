package report

import (
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

const maxAttributes = 40

// attributeTable counts the nodes by block and by the class of an attribute's value.
// After the classes that have labels come one for other values and one for none.
type attributeTable struct {
	Name string `json:"name"`
	// Labels is empty where the values are like names, too varied to count.
	Labels []string `json:"labels"`
	// Ascending reports whether the labels are numbers or ranges, in their order.
	Ascending bool `json:"ascending"`
	// Ranges reports whether each label stands for a range of numbers.
	Ranges bool `json:"ranges"`
	// Counts holds, for each block, how many classes it has, and then each class with its nodes.
	Counts integers `json:"counts"`
	// NodeKeys holds each listed node's class, and the length of its text unless
	// the class tells it. It is empty if the page has no room for it.
	NodeKeys integers `json:"nodeKeys"`
	// NodeTexts holds those texts, end to end.
	NodeTexts []byte `json:"nodeTexts"`
}

// tabulateAttributes fills the room with the attributes' counts, and what is left with the listed nodes' own values.
func tabulateAttributes(r *sbm.Result, order nodeOrder, listed []int32, room int) []attributeTable {
	var tables []attributeTable
	attributes := r.Graph.Attributes()
	for _, a := range attributes[:min(len(attributes), maxAttributes)] {
		table := tabulate(a, order, listed)
		bytes := pageBytes(table.Counts)
		for _, label := range table.Labels {
			bytes += len(label)
		}
		if bytes > room {
			break
		}
		tables, room = append(tables, table), room-bytes
	}
	for i := range tables {
		if t := &tables[i]; pageBytes(t.NodeKeys)+pageBytes(t.NodeTexts) <= room {
			room -= pageBytes(t.NodeKeys) + pageBytes(t.NodeTexts)
		} else {
			t.NodeKeys, t.NodeTexts = nil, nil
		}
	}
	return tables
}

func tabulate(a graph.Attribute, order nodeOrder, listed []int32) attributeTable {
	c := classifyValues(a.Texts)
	table := attributeTable{Name: clip(a.Name), Labels: c.labels, Ascending: c.ascending, Ranges: c.ranges}
	counts := make([]int, len(c.labels)+2)
	for number := range len(order.starts) - 1 {
		for _, node := range order.byBlock[order.starts[number]:order.starts[number+1]] {
			counts[c.ofNode[node]]++
		}
		table.Counts.add(len(slices.DeleteFunc(slices.Clone(counts), func(count int) bool { return count == 0 })))
		for class, count := range counts {
			if count > 0 {
				table.Counts.add(class)
				table.Counts.add(count)
			}
		}
		clear(counts)
	}
	for _, node := range listed {
		class, own := int(c.ofNode[node]), ""
		if c.ranges || class == len(c.labels) {
			own = clip(a.Texts[node])
		}
		table.NodeKeys.add(class)
		table.NodeKeys.add(len(own))
		table.NodeTexts = append(table.NodeTexts, own...)
	}
	return table
}
