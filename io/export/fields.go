package export

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/sbm"
)

// kind is a field's type, as GraphML spells it.
type kind string

const (
	kindInteger kind = "int"
	kindNumber  kind = "double"
	kindText    kind = "string"
)

// weightName is the edge field that other tools take as the weight.
const weightName = "weight"

// field is one property of all nodes or of all edges.
type field struct {
	name string
	kind kind
	// of returns an item's value, escaped, or "" if it has none.
	of func(item int) string
}

func nodeFields(r *sbm.Result) []field {
	g := r.Graph
	fields := []field{
		{"block", kindInteger, func(node int) string { return strconv.Itoa(int(r.Block[node])) }},
		{"probability", kindNumber, func(node int) string {
			_, probabilities := r.Memberships.Of(node)
			return strconv.FormatFloat(float64(probabilities[0]), 'g', -1, 32)
		}},
	}
	if r.Mixture != nil {
		groups := r.Groups()
		fields[1].name = "share"
		fields = append(fields, field{"blocks", kindText, func(node int) string { return strings.Trim(fmt.Sprint(groups[node]), "[]") }})
	}
	if g.Bipartite() {
		fields = append(fields, field{"side", kindInteger, func(node int) string { return strconv.Itoa(g.Side(node)) }})
	}
	for level := range r.Parents {
		fields = append(fields, field{"level_" + strconv.Itoa(level+1), kindInteger, func(node int) string {
			group := r.Block[node]
			for _, parents := range r.Parents[:level+1] {
				group = parents[group]
			}
			return strconv.Itoa(int(group))
		}})
	}
	var own []field
	for _, a := range g.Attributes() {
		own = append(own, field{a.Name, kindText, func(node int) string { return escape(a.Texts[node]) }})
	}
	return appendRenamed(fields, own, "id", "label", "name", "pid", "parents", "spells", "viz", "start", "end")
}

func edgeFields(g *graph.Graph) []field {
	var fields, own []field
	if values := g.Values(); values != nil {
		name := weightName
		if values.Levels != nil {
			name = "value"
		}
		fields = append(fields, columnField(name, values))
	}
	if layers := g.Layers(); layers != nil {
		fields = append(fields, columnField("layer", layers))
	}
	if windows := g.Windows(); windows != nil {
		fields = append(fields, columnField("window", windows))
	}
	for _, c := range g.Covariates() {
		own = append(own, columnField(c.Name, &c))
	}
	return appendRenamed(fields, own, "id", "label", "key", "source", "target", "start", "end", weightName)
}

func columnField(name string, c *graph.Column) field {
	columnKind := kindNumber
	if c.Levels != nil {
		columnKind = kindText
	}
	return field{name, columnKind, func(edge int) string {
		switch number := c.Numbers[edge]; {
		case math.IsNaN(number):
			return ""
		case c.Levels != nil:
			return escape(c.Levels[int(number)])
		default:
			return strconv.FormatFloat(number, 'g', -1, 64)
		}
	}}
}

// appendRenamed adds the user's own fields, with "input_" before a name that
// another field has or that readers give a meaning of their own. Gephi
// ignores letter case.
func appendRenamed(fields, own []field, reserved ...string) []field {
	taken := map[string]bool{"": true}
	for _, name := range reserved {
		taken[name] = true
	}
	for _, f := range fields {
		taken[f.name] = true
	}
	for _, f := range own {
		for taken[strings.ToLower(f.name)] {
			f.name = "input_" + f.name
		}
		taken[strings.ToLower(f.name)] = true
		fields = append(fields, f)
	}
	return fields
}
