package export

import "strconv"

func writeGraphML(d *document) error {
	// Cytoscape and igraph show "name"; Gephi shows "label".
	label := func(node int) string { return d.labels[node] }
	nodeFields := append([]field{{"name", kindText, label}, {"label", kindText, label}}, d.nodeFields...)

	d.put(`<graphml xmlns="http://graphml.graphdrawing.org/xmlns">`, "\n")
	nodeData := declareKeys(d, "node", nodeFields)
	edgeData := declareKeys(d, "edge", d.edgeFields)
	d.put(`<graph edgedefault="`, d.direction(), "\">\n")
	for node := 0; node < len(d.ids) && d.err == nil; node++ {
		d.put(`<node id="`, d.ids[node], `">`)
		nodeData(node)
		d.put("</node>\n")
	}
	for number, e := range d.graph.Edges() {
		if d.err != nil {
			break
		}
		d.put(`<edge source="`, d.ids[e.From], `" target="`, d.ids[e.To], `">`)
		edgeData(number)
		d.put("</edge>\n")
	}
	d.put("</graph>\n</graphml>\n")
	return d.out.Flush()
}

// declareKeys writes a key for each field, and returns a function that writes an item's data.
func declareKeys(d *document, class string, fields []field) func(item int) {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = class + strconv.Itoa(i)
		d.put(`<key id="`, keys[i], `" for="`, class, `" attr.name="`, escape(f.name), `" attr.type="`, string(f.kind), "\"/>\n")
	}
	return func(item int) {
		for i, f := range fields {
			if value := f.of(item); value != "" {
				d.put(`<data key="`, keys[i], `">`, value, "</data>")
			}
		}
	}
}
