package result

import (
	"slices"

	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/sbm"
)

// levelsOf lists a fit's coarser divisions: those of its hierarchy, and then of its ladder.
func levelsOf(fit *sbm.Result) []sbm.Level { return slices.Concat(fit.Hierarchy, fit.Ladder) }

func groupTable(fit *sbm.Result) sheet.Table {
	header, levels := "node", levelsOf(fit)
	for _, level := range levels {
		header += "," + level.Name + "," + level.Name + "_probability"
	}
	if fit.Graph.Bipartite() {
		header += ",side"
	}
	return sheet.Table{Header: header, Rows: len(fit.Block), AppendRow: func(row []byte, node int) []byte {
		row = sheet.AppendText(row, fit.Graph.Name(node))
		for i := range levels {
			row = append(nextInt(row, levels[i].Groups[fit.Block[node]]), ',')
			row = sheet.AppendNumber(row, float64(levels[i].Probabilities[node]), probabilityDigits)
		}
		if fit.Graph.Bipartite() {
			row = nextInt(row, fit.Graph.Side(node))
		}
		return row
	}}
}

func ladderTable(fit *sbm.Result) sheet.Table {
	var rows [][]byte
	for _, level := range levelsOf(fit) {
		head := append(nextInt([]byte(level.Name), level.Count()), ',')
		if level.DescriptionLength != 0 {
			head = sheet.AppendNumber(head, level.DescriptionLength, estimateDigits)
		}
		for group, nodes := range fit.GroupSizes(&level) {
			rows = append(rows, nextStability(nextInt(nextInt(slices.Clone(head), group), nodes), level.Stability, group))
		}
	}
	const header = "division,groups,description_length,group,nodes,stability"
	return sheet.Table{Header: header, Rows: len(rows), AppendRow: func(row []byte, i int) []byte { return append(row, rows[i]...) }}
}
