package result

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/codec"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

const attributesFile = "attributes.csv"

func attributeTable(shares []sbm.AttributeShare) sheet.Table {
	return sheet.Table{Header: "block,attribute,value,estimate,se,lower,upper", Rows: len(shares), AppendRow: func(row []byte, i int) []byte {
		s := &shares[i]
		row = sheet.AppendText(append(sheet.AppendInt(row, s.Block), ','), s.Attribute)
		return nextEstimate(sheet.AppendText(append(row, ','), s.Value), s.Estimate)
	}}
}

// WithAttributes adds the nodes' attributes to their table. A name that is taken, or that
// a reader of the table would take for one of its own, gets "input_" before it, as in the exports.
func WithAttributes(table sheet.Table, attributes []graph.Attribute) sheet.Table {
	if len(attributes) == 0 {
		return table
	}
	taken, appendOwn := append(strings.Split(table.Header, ","), "", "side", "source", "target"), table.AppendRow
	for _, a := range attributes {
		for slices.Contains(taken, strings.ToLower(a.Name)) || strings.HasPrefix(strings.ToLower(a.Name), "level_") {
			a.Name = "input_" + a.Name
		}
		taken, table.Header = append(taken, strings.ToLower(a.Name)), string(sheet.AppendText([]byte(table.Header+","), a.Name))
	}
	table.AppendRow = func(row []byte, node int) []byte {
		row = appendOwn(row, node)
		for _, a := range attributes {
			if row = append(row, ','); a.Texts[node] != "" {
				row = sheet.AppendText(row, a.Texts[node])
			}
		}
		return row
	}
	return table
}

// codeFeatures codes a list of one table, or of none.
func codeFeatures(c *codec.Coder, features **graph.Features) {
	var tables []graph.Features
	if *features != nil {
		tables = append(tables, **features)
	}
	codec.List(c, &tables, func(f *graph.Features) {
		codec.List(c, &f.Names, c.Text)
		codec.Array(c, &f.Starts)
		codec.Array(c, &f.Held)
		codec.Array(c, &f.Counts)
	})
	if *features == nil && len(tables) > 0 {
		*features = &tables[0]
	}
}

func validateAttributes(fit *sbm.Result) error {
	if slices.ContainsFunc(fit.Attributes, func(a sbm.AttributeUse) bool {
		return a.Strength != 0 && (a.Strength < 1 || a.Strength > math.MaxInt64) || a.Overlap < 0 || a.Overlap > 1
	}) {
		return errors.New("an attribute's strength or overlap is out of range")
	}
	if fit.Options.Features == nil {
		return nil
	}
	return fit.Options.Features.Check(fit.Graph.NodeCount())
}
