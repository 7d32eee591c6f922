package result

import (
	"errors"
	"slices"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/codec"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

const (
	timelineFile    = "timeline.csv"
	transitionsFile = "transitions.csv"
	windowPairsFile = "window_pairs.csv"
)

// codeLayers is the part of fit.bin for layers and windows.
func codeLayers(c *codec.Coder, fit *sbm.Result) {
	codeOptional(c, &fit.Layering, func(y *sbm.Layering) {
		c.Float(&y.Likeness)
		codec.List(c, &y.Layers, func(l *sbm.Layer) {
			c.Text(&l.Name)
			c.Integer(&l.Window)
			c.Float(&l.Saving)
			codePairs(c, &l.Pairs)
		})
	})
	codeOptional(c, &fit.Timeline, func(t *sbm.Timeline) {
		for _, numbers := range []*[]int32{&t.First, &t.Windows, &t.Block, &t.Partition} {
			codec.Array(c, numbers)
		}
		codeMemberships(c, &t.Memberships)
		codec.List(c, &t.Transitions, func(step *sbm.Transition) {
			c.Integer(&step.From)
			c.Integer(&step.To)
			codeEstimate(c, &step.Estimate)
		})
		c.Float(&t.Saving)
	})
}

func codeOptional[T any](c *codec.Coder, item **T, code func(*T)) {
	if c.Whole(bulk.OneIf(*item != nil)) == 0 {
		return
	}
	if *item == nil {
		*item = new(T)
	}
	code(*item)
}

func validateLayers(fit *sbm.Result) error {
	g, t := fit.Graph, fit.Timeline
	if (fit.Layering != nil) != g.Layered() || (t != nil) != (g.Windows() != nil) {
		return errors.New("the layers do not match the graph")
	}
	if t == nil {
		return nil
	}
	entries := len(t.Windows)
	if len(t.First) != g.NodeCount()+1 || t.First[0] != 0 || !slices.IsSorted(t.First) || int(t.First[g.NodeCount()]) != entries ||
		!labels(t.Block, entries, fit.Blocks) || !labels(t.Partition, entries, fit.Blocks) || !validMemberships(&t.Memberships, entries, fit.Blocks) {
		return errors.New("the timeline does not match the nodes")
	}
	return nil
}

// layerPairTable is the table of pairs with the layer or the window, or both, of each row.
func layerPairTable(fit *sbm.Result) sheet.Table {
	var pairs []sbm.Pair
	var owners []*sbm.Layer
	for i, layer := range fit.Layering.Layers {
		pairs, owners = append(pairs, layer.Pairs...), append(owners, slices.Repeat([]*sbm.Layer{&fit.Layering.Layers[i]}, len(layer.Pairs))...)
	}
	table, named, timed := pairTable(&sbm.Result{Pairs: pairs}), fit.Graph.Layers() != nil, fit.Timeline != nil
	if named {
		table.Header += ",layer"
	}
	if timed {
		table.Header += ",window"
	}
	appendPair := table.AppendRow
	table.AppendRow = func(row []byte, i int) []byte {
		if row = appendPair(row, i); named {
			row = sheet.AppendText(append(row, ','), owners[i].Name)
		}
		if timed {
			row = nextInt(row, owners[i].Window)
		}
		return row
	}
	return table
}

func timelineTable(fit *sbm.Result) sheet.Table {
	t := fit.Timeline
	var rows [][2]int32
	for node, from := range t.First[:len(t.First)-1] {
		for entry := from; entry < t.First[node+1] && fit.Graph.Degree(node) > 0; entry++ {
			rows = append(rows, [2]int32{int32(node), entry})
		}
	}
	return sheet.Table{Header: "node,window,block,probability", Rows: len(rows), AppendRow: func(row []byte, i int) []byte {
		node, entry := int(rows[i][0]), int(rows[i][1])
		_, probabilities := t.Memberships.Of(entry)
		row = nextInt(nextInt(sheet.AppendText(row, fit.Graph.Name(node)), t.Windows[entry]), t.Block[entry])
		return sheet.AppendNumber(append(row, ','), float64(probabilities[0]), probabilityDigits)
	}}
}

func transitionTable(t *sbm.Timeline) sheet.Table {
	return sheet.Table{Header: "from,to,estimate,se,lower,upper", Rows: len(t.Transitions), AppendRow: func(row []byte, i int) []byte {
		step := &t.Transitions[i]
		return nextEstimate(nextInt(sheet.AppendInt(row, step.From), step.To), step.Estimate)
	}}
}
