package main

import (
	"bufio"
	"errors"
	"iter"
	"math"
	"os"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/sheet"
)

const meanDegree = 20

// communities describes the usual input: heavy-tailed degrees, and nodes^0.35 noisy communities.
func (b *bench) communities(edges int) planted.Spec {
	nodes := 2 * edges / meanDegree
	return planted.Spec{Nodes: nodes, Blocks: int(math.Pow(float64(nodes), 0.35)), Degree: meanDegree, Noise: 0.35, Tail: 1.8, Seed: b.seed}
}

func drawn(spec planted.Spec) iter.Seq[graph.Edge] { return spec.Model().Edges(spec.Seed) }

func (b *bench) writePlanted(spec planted.Spec) (string, error) {
	return b.writeEdges("planted.csv", "source,target", drawn(spec), nil)
}

// writeEdges streams an edge list to a file. Unless it is nil, more appends further cells to each row.
func (b *bench) writeEdges(name, header string, edges iter.Seq[graph.Edge], more func([]byte, graph.Edge) []byte) (string, error) {
	f, err := os.Create(b.path(name))
	if err != nil {
		return "", err
	}
	w := bufio.NewWriterSize(f, 1<<16)
	_, err = w.WriteString(header + "\n")
	for edge := range edges {
		row := sheet.AppendInt(append(sheet.AppendInt(w.AvailableBuffer(), edge.From), ','), edge.To)
		if more != nil {
			row = more(row, edge)
		}
		if _, err = w.Write(append(row, '\n')); err != nil {
			break
		}
	}
	return f.Name(), errors.Join(err, w.Flush(), f.Close())
}
