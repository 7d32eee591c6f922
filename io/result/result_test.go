package result

import (
	"bytes"
	"encoding/csv"
	"errors"
	"flag"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

// savedResult is one directory of the present format. Those of released formats stand beside it, and never change.
const savedResult = "../../testdata/result-v2"

var update = flag.Bool("update", false, "write "+savedResult+" afresh")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func fitSample(tb testing.TB, name string, options sbm.Options) *sbm.Result {
	g, _, err := read.File(tb.Context(), "../../testdata/"+name, read.Options{})
	check(tb, err)
	return must(sbm.Fit(tb.Context(), g, options))
}

// contents maps each file under dir to what it holds.
func contents(tb testing.TB, dir string) map[string]string {
	files := map[string]string{}
	check(tb, filepath.WalkDir(dir, func(path string, e os.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			files[filepath.ToSlash(must(filepath.Rel(dir, path)))] = string(must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

func rows(tb testing.TB, path string) [][]string {
	table, err := csv.NewReader(bytes.NewReader(must(os.ReadFile(path)))).ReadAll()
	check(tb, err)
	return table
}

func withCovariate(shape planted.Shape) *graph.Graph {
	list := planted.Spec{Shape: shape, Nodes: 80, Blocks: 4, Degree: 10, Noise: 0.1, Seed: 1}.Model().List(1)
	values, distances := make([]float64, len(list.Edges)), make([]float64, len(list.Edges))
	for i := range values {
		distances[i] = math.Sin(float64(i))
		values[i] = 2*distances[i] + math.Cos(float64(7*i))
	}
	list.Values, list.Covariates = &graph.Column{Name: "y", Numbers: values}, []graph.Column{{Name: "=distance", Numbers: distances}}
	return must(graph.New(list))
}

// withActivities has values that rise with the sender's number and fall with the receiver's.
func withActivities() *graph.Graph {
	list := planted.Spec{Nodes: 80, Blocks: 1, Degree: 20, Directed: true, Seed: 1}.Model().List(1)
	list.Values = &graph.Column{Name: "y"}
	for i, e := range list.Edges {
		list.Values.Numbers = append(list.Values.Numbers, float64(e.From-e.To)+math.Cos(float64(7*i)))
	}
	return must(graph.New(list))
}

func TestActivitiesAreInTheNodeTable(t *testing.T) {
	dir := t.TempDir()
	check(t, Save(t.Context(), dir, must(sbm.Fit(t.Context(), withActivities(), sbm.Options{})), Options{}))
	table := rows(t, filepath.Join(dir, "nodes.csv"))
	out := slices.Index(table[0], "activity_out")
	for node, row := range table[1:] {
		for direction, want := range []float64{float64(node) - 39.5, 39.5 - float64(node)} {
			if got := must(strconv.ParseFloat(row[out+direction], 64)); math.Abs(got-want) > 2 {
				t.Errorf("node %d has %s %v, want %v", node, table[0][out+direction], got, want)
			}
		}
	}
}

func TestEveryFieldSurvivesSavingAndLoading(t *testing.T) {
	directed, _ := planted.Spec{Nodes: 5000, Blocks: 3, Degree: 6, Noise: 0.2, Directed: true, Seed: 1}.Graph()
	for name, fit := range map[string]*sbm.Result{
		"one block":  fitSample(t, "karate.csv", sbm.Options{}),
		"valued":     fitSample(t, "lesmis.csv", sbm.Options{Chains: 2, Seed: math.MaxUint64}),
		"mixed":      must(sbm.Fit(t.Context(), withCovariate(planted.Bipartite).WithoutValues(), sbm.Options{Mixed: true, Blocks: 2})),
		"nested":     fitSample(t, "football.csv", sbm.Options{Nested: true}),
		"directed":   must(sbm.Fit(t.Context(), directed, sbm.Options{Structure: sbm.Plain})),
		"activities": must(sbm.Fit(t.Context(), withActivities(), sbm.Options{})),
		"covariates": must(sbm.Fit(t.Context(), withCovariate(planted.Bipartite), sbm.Options{})),
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "new", "result")
			check(t, Save(t.Context(), dir, fit, Options{}))
			loaded, err := Load(t.Context(), dir)
			check(t, err)
			asList := cmp.Transformer("list", func(g *graph.Graph) graph.EdgeList { return g.EdgeList() })
			unsaved := cmp.Options{cmpopts.IgnoreFields(graph.EdgeList{}, "Lines"), cmpopts.IgnoreFields(sbm.Options{}, "Threads"),
				cmpopts.IgnoreFields(sbm.Result{}, "Given")}
			draws := cmp.Comparer(func(a, b [][]uint16) bool { return slices.EqualFunc(a, b, slices.Equal) }) // far quicker than cmp
			if diff := cmp.Diff(fit, loaded, asList, unsaved, draws, cmpopts.EquateEmpty(), cmpopts.EquateNaNs()); diff != "" {
				t.Error(diff)
			}
			again := t.TempDir()
			loaded.Options.Threads = 1
			check(t, Save(t.Context(), again, loaded, Options{}))
			if !maps.Equal(contents(t, dir), contents(t, again)) {
				t.Error("the loaded fit, saved on one thread, gives other bytes")
			}
		})
	}
}

func TestTablesHoldTheFit(t *testing.T) {
	names := []string{"=SUM(A1)", "'=SUM(A1)", "<script>", `a,"b"`}
	var builder graph.Builder
	for i := range names {
		builder.AddEdge(names[i], names[(i+1)%len(names)])
	}
	g := must(builder.Graph())
	fit := &sbm.Result{
		Graph: g, Blocks: 2, Block: []int32{0, 0, 1, 0}, Partition: []int32{0, 1, 1, 0}, Options: sbm.Options{Nested: true},
		Memberships:  sbm.Memberships{Starts: []uint32{0, 1, 3, 4, 5}, Blocks: []uint16{0, 0, 1, 1, 0}, Probabilities: []float32{1, 0.7, 0.3, 1, 1}},
		Shares:       []sbm.Estimate{{Value: 0.75, SE: 0.1, Lower: 0.5, Upper: 0.9}, {Value: 0.25, SE: math.NaN(), Upper: 1}},
		Pairs:        []sbm.Pair{{To: 1, Parameter: "affinity", Estimate: sbm.Estimate{Value: 1.0 / 3, SE: 2e-9, Upper: 4}, Edges: 2}},
		Stability:    []float64{0.9, 0.25},
		Ladder:       []sbm.Level{{Name: "coarse_1", Groups: []int32{0, 0}, DescriptionLength: 12.5, Probabilities: []float32{1, 0.5, 1, 1}}},
		Coefficients: []sbm.Coefficient{{Name: "@x", Estimate: sbm.Estimate{Value: -1.5, SE: 1, Lower: -3, Upper: 0.5}}},
	}
	dir := t.TempDir()
	check(t, Save(t.Context(), dir, fit, Options{}))
	saved := contents(t, dir)
	for name, want := range map[string]string{
		nodesFile: "node,block,probability,second_block,second_probability,partition,degree,level_1\n" +
			`"a,""b""",0,1,,0,0,2,0` + "\n<script>,0,0.7,1,0.3,1,2,0\n'=SUM(A1),1,1,,0,1,2,0\n''=SUM(A1),0,1,,0,0,2,0\n",
		pairsFile:        "from,to,parameter,estimate,se,lower,upper,edges\n0,1,affinity,0.3333333333,2e-09,0,4,2\n",
		blocksFile:       "block,nodes,share,se,lower,upper,stability,coarse_1\n0,3,0.75,0.1,0.5,0.9,0.9,0\n1,1,0.25,,0,1,0.25,0\n",
		ladderFile:       "division,groups,description_length,group,nodes,stability\ncoarse_1,1,12.5,0,4,\n",
		groupsFile:       "node,coarse_1,coarse_1_probability\n" + `"a,""b""",0,1` + "\n<script>,0,0.5\n'=SUM(A1),0,1\n''=SUM(A1),0,1\n",
		coefficientsFile: "name,estimate,se,lower,upper\n'@x,-1.5,1,-3,0.5\n",
	} {
		if saved[name] != want {
			t.Errorf("%s is\n%swant\n%s", name, saved[name], want)
		}
	}
	for node, row := range rows(t, filepath.Join(dir, nodesFile))[1:] {
		if sheet.Original(row[0]) != g.Name(node) {
			t.Errorf("%q does not join back to %q", row[0], g.Name(node))
		}
	}
}

func TestEveryVersionOpens(t *testing.T) {
	if *update {
		options := Options{Force: true, Input: read.Account{File: "lesmis.csv"}}
		check(t, Save(t.Context(), savedResult, fitSample(t, "lesmis.csv", sbm.Options{Effort: 0.1}), options))
	}
	for version := 1; version <= FormatVersion; version++ {
		dir := "../../testdata/result-v" + strconv.Itoa(version)
		fit, err := Load(t.Context(), dir)
		check(t, err)
		if fit.Graph.NodeCount() != 77 || fit.Graph.EdgeCount() != 254 || fit.Values == nil || len(fit.Draws) == 0 {
			t.Errorf("%s: loaded %d nodes, %d edges, %d draws and values %v", dir, fit.Graph.NodeCount(), fit.Graph.EdgeCount(), len(fit.Draws), fit.Values)
		}
		again := t.TempDir()
		check(t, Save(t.Context(), again, fit, Options{}))
		for _, table := range []string{nodesFile, pairsFile} {
			if contents(t, dir)[table] != contents(t, again)[table] {
				t.Errorf("%s: the loaded fit gives another %s", dir, table)
			}
		}
		if _, err := fit.Predict(t.Context(), []graph.Edge{{From: 0, To: 1}}, sbm.PredictOptions{Effort: 0.1}); err != nil {
			t.Errorf("%s: %v", dir, err)
		}
		var input read.Account
		if err := LoadInput(dir, &input); err != nil || input.File != "lesmis.csv" {
			t.Errorf("%s: the input is %+v, %v", dir, input, err)
		}
	}
}

func copyOfSaved(tb testing.TB) string {
	dir := filepath.Join(tb.TempDir(), "result")
	check(tb, os.CopyFS(dir, os.DirFS(savedResult)))
	return dir
}

func rewrite(tb testing.TB, path string, change func([]byte) []byte) {
	check(tb, os.WriteFile(path, change(must(os.ReadFile(path))), 0o666))
}

func TestDamageIsNamed(t *testing.T) {
	for name := range contents(t, savedResult) {
		for damage, apply := range map[string]func(path string){
			"removed": func(path string) { check(t, os.Remove(path)) },
			"halved":  func(path string) { rewrite(t, path, func(b []byte) []byte { return b[:len(b)/2] }) },
			"changed": func(path string) { rewrite(t, path, func(b []byte) []byte { b[len(b)-2] ^= 1; return b }) },
		} {
			dir := copyOfSaved(t)
			apply(filepath.Join(dir, name))
			if _, err := Load(t.Context(), dir); err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), "damaged") {
				t.Errorf("%s %s: got %v", name, damage, err)
			}
		}
	}
}

func TestEditedModel(t *testing.T) {
	for _, edit := range []struct {
		old, text string
		want      error
	}{
		{`"format_version": 2`, `"format_version": 3`, ErrNewer},
		{`"format_version": 2,`, ``, ErrDamaged},
		{`"blocks": `, `"blocks": 1`, ErrDamaged},
		{`"degree-corrected"`, `"plain"`, ErrDamaged},
		{`"fit.bin"`, `"../fit.bin"`, ErrDamaged},
	} {
		dir := copyOfSaved(t)
		rewrite(t, filepath.Join(dir, modelFile), func(b []byte) []byte { return bytes.Replace(b, []byte(edit.old), []byte(edit.text), 1) })
		if _, err := Load(t.Context(), dir); !errors.Is(err, edit.want) {
			t.Errorf("with %s for %s: got %v, want %v", edit.text, edit.old, err, edit.want)
		}
	}
}

func FuzzModel(f *testing.F) {
	f.Add(must(os.ReadFile(filepath.Join(savedResult, modelFile))))
	dir := copyOfSaved(f)
	want := must(Load(f.Context(), dir))
	f.Fuzz(func(t *testing.T, text []byte) {
		check(t, os.WriteFile(filepath.Join(dir, modelFile), text, 0o666))
		if fit, err := Load(t.Context(), dir); err == nil && (fit.Blocks != want.Blocks || !slices.Equal(fit.Block, want.Block)) {
			t.Error("model.json changed the fit")
		}
	})
}

// FuzzFit goes behind the checksum: whatever passes validation must be safe to use.
func FuzzFit(f *testing.F) {
	g := fitSample(f, "karate.csv", sbm.Options{}).Graph
	for _, options := range []sbm.Options{{Blocks: 2}, {Blocks: 3, Nested: true}} {
		fit := must(sbm.Fit(f.Context(), g, options))
		fit.Draws = fit.Draws[:1]
		var data bytes.Buffer
		check(f, encodeFit(&data, fit))
		f.Add(data.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fit, err := decodeFit(data, FormatVersion)
		if err != nil {
			return
		}
		if fit.Graph = g; validate(fit) == nil {
			for _, table := range []sheet.Table{nodeTable(fit), pairTable(fit), blockTable(fit)} {
				check(t, table.Write(t.Context(), io.Discard, nil))
			}
		}
	})
}

func BenchmarkSave(b *testing.B) {
	for _, nodes := range []int{1000, 100_000} {
		b.Run(strconv.Itoa(nodes), func(b *testing.B) {
			g, _ := planted.Spec{Nodes: nodes, Blocks: 20, Degree: 20, Noise: 0.3, Seed: 1}.Graph()
			fit, dir := must(sbm.Fit(b.Context(), g, sbm.Options{})), filepath.Join(b.TempDir(), "result")
			for b.Loop() {
				check(b, Save(b.Context(), dir, fit, Options{}))
				b.StopTimer()
				check(b, os.RemoveAll(dir))
				b.StartTimer()
			}
		})
	}
}
