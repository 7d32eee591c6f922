package main

import (
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

// BenchmarkMillionPairs sets the scoring of a million pairs beside reading and writing them.
func BenchmarkMillionPairs(b *testing.B) {
	for _, nodes := range []int{2_000, 100_000} {
		b.Run("nodes="+strconv.Itoa(nodes), func(b *testing.B) { benchmarkMillionPairs(b, nodes) })
	}
}

func benchmarkMillionPairs(b *testing.B, nodes int) {
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	g, _ := planted.Spec{Nodes: nodes, Blocks: 20, Degree: 20, Noise: 0.3, Tail: 1.8}.Graph()
	fit, err := sbm.Fit(b.Context(), g, sbm.Options{})
	check(err)
	source, pairs := rand.New(rand.NewPCG(1, 2)), make([]graph.Edge, 1_000_000)
	for i := range pairs {
		pairs[i] = graph.Edge{From: source.Int32N(int32(nodes)), To: source.Int32N(int32(nodes))}
	}
	predictions, err := fit.Predict(b.Context(), pairs, sbm.PredictOptions{})
	check(err)
	pool := parallel.NewPool(0)
	defer pool.Close()
	table, path := predictionTable(g, predictions), filepath.Join(b.TempDir(), "pairs.csv")
	file, err := os.Create(path)
	check(err)
	check(table.Write(b.Context(), file, pool))
	check(file.Close())

	b.Run("read and write", func(b *testing.B) {
		for b.Loop() {
			list, err := read.PairFile(b.Context(), path, read.Options{Weight: "none"})
			check(err)
			_, err = fit.Locate(list)
			check(err)
			check(table.Write(b.Context(), io.Discard, pool))
		}
	})
	b.Run("score", func(b *testing.B) {
		for b.Loop() {
			_, err := fit.Predict(b.Context(), pairs, sbm.PredictOptions{})
			check(err)
		}
	})
}
