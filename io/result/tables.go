package result

import (
	"context"
	"io"
	"strconv"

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

func nodeTable(fit *sbm.Result) sheet.Table {
	g := fit.Graph
	header := "node,block,probability,second_block,second_probability,partition,degree"
	levels := fit.Parents
	if fit.Options.Nested && len(levels) == 0 {
		levels = [][]int32{make([]int32, fit.Blocks)} // the single group at the top, so that level_1 exists
	}
	for level := range levels {
		header += ",level_" + strconv.Itoa(level+1)
	}
	if g.Bipartite() {
		header += ",side"
	}
	return sheet.Table{Header: header, Rows: g.NodeCount(), AppendRow: func(row []byte, node int) []byte {
		blocks, probabilities := fit.Memberships.Of(node)
		row = sheet.AppendText(row, g.Name(node))
		row = nextInt(row, fit.Block[node])
		row = sheet.AppendNumber(append(row, ','), float64(probabilities[0]), probabilityDigits)
		if len(blocks) > 1 {
			row = nextInt(row, blocks[1])
			row = sheet.AppendNumber(append(row, ','), float64(probabilities[1]), probabilityDigits)
		} else {
			row = append(row, ",,0"...)
		}
		group := fit.Partition[node]
		row = nextInt(nextInt(row, group), g.Degree(node))
		for _, parents := range levels {
			group = parents[group]
			row = nextInt(row, group)
		}
		if g.Bipartite() {
			row = nextInt(row, g.Side(node))
		}
		return row
	}}
}

func pairTable(fit *sbm.Result) sheet.Table {
	const header = "from,to,parameter,estimate,se,lower,upper,edges"
	return sheet.Table{Header: header, Rows: len(fit.Pairs), AppendRow: func(row []byte, i int) []byte {
		pair := &fit.Pairs[i]
		row = nextInt(sheet.AppendInt(row, pair.From), pair.To)
		row = sheet.AppendText(append(row, ','), pair.Parameter)
		return nextInt(nextEstimate(row, pair.Estimate), pair.Edges)
	}}
}

func blockTable(fit *sbm.Result) sheet.Table {
	sizes := fit.Sizes()
	return sheet.Table{Header: "block,nodes,share,se,lower,upper", Rows: fit.Blocks, AppendRow: func(row []byte, block int) []byte {
		return nextEstimate(nextInt(sheet.AppendInt(row, block), sizes[block]), fit.Shares[block])
	}}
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
