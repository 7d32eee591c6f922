package report

import (
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/sbm"
)

// edgeColumns lists all edges, or an even sample of them.
type edgeColumns struct {
	// Ends holds the positions of each edge's two nodes.
	Ends integers `json:"ends"`
	// The rest is empty unless the fit modelled values.
	Values    reals    `json:"values"`
	ValueName string   `json:"valueName"`
	Levels    []string `json:"levels,omitempty"`
}

func sampleEdges(r *sbm.Result, position []int32) edgeColumns {
	edges := r.Graph.EdgeCount()
	runs := min(edges, maxEdges)
	c := edgeColumns{Ends: make(integers, 0, 6*runs)}
	var values []float64
	if column := r.Graph.Values(); r.Values != nil && column != nil {
		values, c.ValueName = column.Numbers, clip(column.Name)
		for _, level := range column.Levels {
			c.Levels = append(c.Levels, clip(level))
		}
	}
	var stream random.Stream
	run, wanted := 0, drawFromRun(&stream, 0, runs, edges)
	for number, e := range r.Graph.Edges() {
		if number != wanted {
			continue
		}
		c.Ends.add(int(position[e.From]))
		c.Ends.add(int(position[e.To]))
		if values != nil {
			c.Values.add(values[number])
		}
		run++
		wanted = drawFromRun(&stream, run, runs, edges)
	}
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
