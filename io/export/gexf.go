package export

import "strconv"

func writeGEXF(d *document) error {
	// The weight is part of the edge element, not a declared attribute.
	edgeFields, weightOf := d.edgeFields, func(int) string { return "" }
	if len(edgeFields) > 0 && edgeFields[0].name == weightName {
		edgeFields, weightOf = edgeFields[1:], edgeFields[0].of
	}

	d.put(`<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">`, "\n<meta><creator>netfit</creator></meta>\n")
	d.put(`<graph mode="static" defaultedgetype="`, d.direction(), "\">\n")
	nodeValues := declareAttributes(d, "node", d.nodeFields)
	edgeValues := declareAttributes(d, "edge", edgeFields)
	d.put("<nodes>\n")
	for node := 0; node < len(d.ids) && d.err == nil; node++ {
		d.put(`<node id="`, d.ids[node], `" label="`, d.labels[node], `">`)
		nodeValues(node)
		d.put("</node>\n")
	}
	d.put("</nodes>\n<edges>\n")
	for number, e := range d.graph.Edges() {
		if d.err != nil {
			break
		}
		d.put(`<edge id="`, strconv.Itoa(number), `" source="`, d.ids[e.From], `" target="`, d.ids[e.To])
		if weight := weightOf(number); weight != "" {
			d.put(`" weight="`, weight)
		}
		d.put(`">`)
		edgeValues(number)
		d.put("</edge>\n")
	}
	d.put("</edges>\n</graph>\n</gexf>\n")
	return d.out.Flush()
}

// declareAttributes declares the fields, and returns a function that writes an item's values.
func declareAttributes(d *document, class string, fields []field) func(item int) {
	if len(fields) == 0 {
		return func(int) {}
	}
	d.put(`<attributes class="`, class, "\">\n")
	for i, f := range fields {
		typeName := string(f.kind)
		if f.kind == kindInteger {
			typeName = "integer"
		}
		d.put(`<attribute id="`, strconv.Itoa(i), `" title="`, escape(f.name), `" type="`, typeName, "\"/>\n")
	}
	d.put("</attributes>\n")
	return func(item int) {
		d.put("<attvalues>")
		for i, f := range fields {
			if value := f.of(item); value != "" {
				d.put(`<attvalue for="`, strconv.Itoa(i), `" value="`, value, `"/>`)
			}
		}
		d.put("</attvalues>")
	}
}
