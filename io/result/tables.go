package result

import (
	"context"
	"io"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

// Significant digits in the tables. fit.bin keeps every bit.
const (
	probabilityDigits = 6
	estimateDigits    = 10
)

// WriteNodes writes the table of nodes.csv.
func WriteNodes(ctx context.Context, w io.Writer, fit *sbm.Result) error {
	return writeTable(ctx, w, nodeTable(fit), fit.Options.Threads)
}

func writeTable(ctx context.Context, w io.Writer, table sheet.Table, threads int) error {
	const rowsWorthAPool = 4096
	if table.Rows < rowsWorthAPool {
		return table.Write(ctx, w, nil)
	}
	pool := parallel.NewPool(threads)
	defer pool.Close()
	return table.Write(ctx, w, pool)
}

// WriteAssignment writes new nodes' blocks as nodes.csv would have them, less the partition.
func WriteAssignment(ctx context.Context, w io.Writer, fit *sbm.Result, a *sbm.Assignment) error {
	rows := nodeRows{graph: a.Graph, nodes: a.Nodes, memberships: &a.Memberships, levels: fit.Parents}
	return writeTable(ctx, w, rows.table(), fit.Options.Threads)
}

func nodeTable(fit *sbm.Result) sheet.Table {
	rows := nodeRows{graph: fit.Graph, memberships: &fit.Memberships, partition: fit.Partition, levels: fit.Parents, activities: fit.Activities}
	if fit.Options.Nested && len(rows.levels) == 0 {
		rows.levels = [][]int32{make([]int32, fit.Blocks)} // the single group at the top, so that level_1 exists
	}
	return WithAttributes(rows.table(), fit.Graph.Attributes())
}

// nodeRows lists some nodes of a graph with their blocks.
type nodeRows struct {
	graph       *graph.Graph
	nodes       []int // nil for all
	memberships *sbm.Memberships
	// partition, unless nil, has a column, and the levels group its blocks and not the likeliest.
	partition  []int32
	levels     [][]int32
	activities []sbm.Activity
}

func (n nodeRows) table() sheet.Table {
	header := "node,block,probability,second_block,second_probability,"
	if n.partition != nil {
		header += "partition,"
	}
	header += "degree"
	for level := range n.levels {
		header += ",level_" + strconv.Itoa(level+1)
	}
	if n.graph.Bipartite() {
		header += ",side"
	}
	if n.activities != nil && n.graph.Directed() {
		header += ",activity_out,activity_in"
	} else if n.activities != nil {
		header += ",activity"
	}
	return sheet.Table{Header: header, Rows: len(n.memberships.Starts) - 1, AppendRow: n.appendRow}
}

func (n nodeRows) appendRow(row []byte, i int) []byte {
	node := i
	if n.nodes != nil {
		node = n.nodes[i]
	}
	blocks, probabilities := n.memberships.Of(i)
	row = sheet.AppendText(row, n.graph.Name(node))
	for rank := range min(len(blocks), 2) {
		row = sheet.AppendNumber(append(nextInt(row, blocks[rank]), ','), float64(probabilities[rank]), probabilityDigits)
	}
	if len(blocks) == 1 {
		row = append(row, ",,0"...)
	}
	group := int32(blocks[0])
	if n.partition != nil {
		group = n.partition[i]
		row = nextInt(row, group)
	}
	row = nextInt(row, n.graph.Degree(node))
	for _, parents := range n.levels {
		group = parents[group]
		row = nextInt(row, group)
	}
	if n.graph.Bipartite() {
		row = nextInt(row, n.graph.Side(node))
	}
	each := len(n.activities) / n.graph.NodeCount()
	for _, activity := range n.activities[node*each:][:each] {
		row = sheet.AppendNumber(append(row, ','), activity.Value, probabilityDigits)
	}
	return row
}

func pairTable(fit *sbm.Result) sheet.Table {
	if fit.Layering != nil && fit.Graph.Layers() != nil {
		return layerPairTable(fit)
	}
	const header = "from,to,parameter,estimate,se,lower,upper,edges"
	return sheet.Table{Header: header, Rows: len(fit.Pairs), AppendRow: func(row []byte, i int) []byte {
		pair := &fit.Pairs[i]
		row = nextInt(sheet.AppendInt(row, pair.From), pair.To)
		row = sheet.AppendText(append(row, ','), pair.Parameter)
		return nextInt(nextEstimate(row, pair.Estimate), pair.Edges)
	}}
}

func blockTable(fit *sbm.Result) sheet.Table {
	header, sizes, levels := "block,nodes,share,se,lower,upper,stability", fit.Sizes(), levelsOf(fit)
	for _, level := range levels {
		header += "," + level.Name
	}
	return sheet.Table{Header: header, Rows: fit.Blocks, AppendRow: func(row []byte, block int) []byte {
		row = nextStability(nextEstimate(nextInt(sheet.AppendInt(row, block), sizes[block]), fit.Shares[block]), fit.Stability, block)
		for _, level := range levels {
			row = nextInt(row, level.Groups[block])
		}
		return row
	}}
}

// nextStability leaves the cell empty where there was no other chain.
func nextStability(row []byte, stability []float64, i int) []byte {
	if row = append(row, ','); stability == nil {
		return row
	}
	return sheet.AppendNumber(row, stability[i], probabilityDigits)
}

func coefficientTable(fit *sbm.Result) sheet.Table {
	return sheet.Table{Header: "name,estimate,se,lower,upper", Rows: len(fit.Coefficients), AppendRow: func(row []byte, i int) []byte {
		return nextEstimate(sheet.AppendText(row, fit.Coefficients[i].Name), fit.Coefficients[i].Estimate)
	}}
}

func nextInt[T int | int32 | uint16](row []byte, n T) []byte {
	return sheet.AppendInt(append(row, ','), n)
}

func nextEstimate(row []byte, e sbm.Estimate) []byte {
	for _, x := range [...]float64{e.Value, e.SE, e.Lower, e.Upper} {
		row = sheet.AppendNumber(append(row, ','), x, estimateDigits)
	}
	return row
}
