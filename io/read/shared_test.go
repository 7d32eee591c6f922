package read

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// sharedTable returns the rows of a table among the data beside the checkout, by column name.
func sharedTable(t *testing.T, path string) (dir string, rows []map[string]string) {
	path = filepath.Join("..", "..", "..", "shared", path)
	if _, err := os.Stat(path); err != nil {
		t.Skip("no shared data beside the checkout")
	}
	return answerTable(t, path)
}

func answerTable(t *testing.T, path string) (dir string, rows []map[string]string) {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	r := csv.NewReader(f)
	r.Comma, r.LazyQuotes, r.FieldsPerRecord = '\t', true, -1
	records, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		cells := map[string]string{}
		for i, cell := range record {
			cells[records[0][i]] = cell
		}
		rows = append(rows, cells)
	}
	return filepath.Dir(path), rows
}

// checkCounts compares a file's graph with the cells of a row that are not empty.
func checkCounts(t *testing.T, path string, options Options, want map[string]string) {
	g, _, err := File(t.Context(), path, options)
	if err != nil {
		t.Error(err)
		return
	}
	if g.Directed() != (want["directed"] == yes) {
		t.Errorf("%s: directed is %v", path, g.Directed())
	}
	got := map[string]float64{"nodes": float64(g.NodeCount()), "edges": float64(g.EdgeCount()), "self_loops": float64(g.LoopCount()), "weight_sum": 0}
	if g.Values() != nil {
		for _, x := range g.Values().Numbers {
			got["weight_sum"] += x
		}
	}
	for name, x := range got {
		if expected, err := strconv.ParseFloat(want[name], 64); err == nil && !(math.Abs(x-expected) <= 1e-9*math.Abs(expected)) {
			t.Errorf("%s: %s is %v, want %v", path, name, x, expected)
		}
	}
}

func TestPublishedFiles(t *testing.T) {
	dir, answers := sharedTable(t, "data/wild/ANSWERS.tsv")
	for _, want := range answers {
		checkCounts(t, filepath.Join(dir, want["file"]), Options{}, want)
	}
}

func TestBenchmarkGraphs(t *testing.T) {
	dir, baselines := sharedTable(t, "bench/baselines.tsv")
	seen := map[string]bool{}
	for _, want := range baselines {
		path := filepath.Join(dir, "..", "data", "graphs", want["graph"]+".edges")
		if _, err := os.Stat(path); err == nil && !seen[path] {
			seen[path], want["weight_sum"] = true, "0"
			checkCounts(t, path, Options{Directed: want["directed"] == yes, Undirected: want["directed"] == no}, want)
		}
	}
}
