package report

import (
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm"
)

// edgeColumns lists all edges, or an even sample of them. An end is a node's
// number if all nodes are listed, which keeps the steps short, and else its position.
type edgeColumns struct {
	// Sources holds, for each run of edges from one node, the step to that node and the run's length.
	Sources integers `json:"sources"`
	// Targets holds the step to each edge's target from the one before.
	Targets integers `json:"targets"`
	// Layers holds each edge's place among the layers, if the fit has any.
	Layers integers `json:"layers"`
	// The rest is empty unless the fit modelled values.
	Values    reals    `json:"values"`
	ValueName string   `json:"valueName"`
	Levels    []string `json:"levels"`
}

func listEdges(r *sbm.Result, allNodesListed bool, position []int32) (c edgeColumns) {
	edges, most := r.Graph.EdgeCount(), maxWholeEdges
	var values []float64
	if column := r.Graph.Values(); r.Values != nil && column != nil {
		values, c.ValueName, most = column.Numbers, clip(column.Name), most/2
		for _, level := range column.Levels {
			c.Levels = append(c.Levels, clip(level))
		}
	}
	layerOf := layerFinder(r)
	if layerOf != nil {
		most /= 2
	}
	kept := edges
	if edges > most || !allNodesListed {
		kept = min(edges, sampledEdges)
	}
	c.Sources, c.Targets = make(integers, 0, 2*min(kept, len(position))), make(integers, 0, 2*kept)
	var stream random.Stream
	var source, target int32
	taken, runStart, wanted := 0, 0, drawFromRun(&stream, 0, kept, edges)
	c.Sources.addSigned(0)
	for number, e := range r.Graph.Edges() {
		if number != wanted {
			continue
		}
		if !allNodesListed {
			e.From, e.To = position[e.From], position[e.To]
		}
		if e.From != source {
			c.Sources.add(taken - runStart)
			c.Sources.addSigned(int(e.From - source))
			source, runStart = e.From, taken
		}
		c.Targets.addSigned(int(e.To - target))
		if values != nil {
			c.Values.add(values[number])
		}
		if layerOf != nil {
			c.Layers.add(layerOf(number))
		}
		target, taken = e.To, taken+1
		if wanted++; kept < edges {
			wanted = drawFromRun(&stream, taken, kept, edges)
		}
	}
	c.Sources.add(taken - runStart)
	return c
}

// drawFromRun cuts items into runs of equal length and draws from one of them.
// A fixed stride would pick up the patterns of regular data.
func drawFromRun(stream *random.Stream, run, runs, items int) int {
	if runs == items {
		return run
	}
	from, to := int64(run)*int64(items)/int64(runs), int64(run+1)*int64(items)/int64(runs)
	return int(from) + stream.IntN(int(to-from))
}
