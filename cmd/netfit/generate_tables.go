package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

// edgeTable lists a simulation's edges. Where each node is named by its number, no names are looked up.
func edgeTable(s *sbm.Simulation, numbered bool) sheet.Table {
	columns, header := s.Columns(), []byte("source,target")
	for _, column := range columns {
		header = sheet.AppendText(append(header, ','), cmp.Or(column.Name, "value"))
	}
	return sheet.Table{Header: string(header), Rows: len(s.Edges), AppendRow: func(row []byte, i int) []byte {
		if edge := s.Edges[i]; numbered {
			row = sheet.AppendInt(append(sheet.AppendInt(row, edge.From), ','), edge.To)
		} else {
			row = sheet.AppendText(append(sheet.AppendText(row, s.Names[edge.From]), ','), s.Names[edge.To])
		}
		for c := range columns {
			row = appendCell(append(row, ','), &columns[c], i)
		}
		return row
	}}
}

func appendCell(row []byte, column *graph.Column, edge int) []byte {
	switch x := column.Numbers[edge]; {
	case math.IsNaN(x):
		return row
	case column.Levels != nil:
		return sheet.AppendText(row, column.Levels[int(x)])
	case x == float64(int(x)): // a large count must not turn into 1e+06
		return sheet.AppendInt(row, int(x))
	default:
		return sheet.AppendNumber(row, x, -1)
	}
}

// labelTable lists each node's true block, and its groups, side and blocks over time where it has them. A member of several blocks has a row for each.
func labelTable(s *sbm.Simulation) sheet.Table {
	header := "node,block"
	for level := range s.Parents {
		header += ",level_" + strconv.Itoa(level+1)
	}
	if s.Sides != nil {
		header += ",side"
	}
	for window := range s.InWindows {
		header += ",window_" + strconv.Itoa(window)
	}
	var nodes, blocks []int32
	for node, groups := range s.Groups {
		nodes, blocks = append(nodes, slices.Repeat([]int32{int32(node)}, len(groups))...), append(blocks, groups...)
	}
	if s.Groups == nil {
		blocks = s.Blocks
	}
	return sheet.Table{Header: header, Rows: len(blocks), AppendRow: func(row []byte, node int) []byte {
		group := blocks[node]
		if nodes != nil {
			node = int(nodes[node])
		}
		row = sheet.AppendInt(append(sheet.AppendText(row, s.Names[node]), ','), group)
		for _, parents := range s.Parents {
			group = parents[group]
			row = sheet.AppendInt(append(row, ','), group)
		}
		if s.Sides != nil {
			row = sheet.AppendInt(append(row, ','), int(s.Sides[node]))
		}
		for _, blocks := range s.InWindows {
			row = sheet.AppendInt(append(row, ','), blocks[node])
		}
		return row
	}}
}
