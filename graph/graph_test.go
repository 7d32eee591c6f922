package graph

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// randomList has loops, repeats, isolated nodes and names with long common prefixes.
func randomList(seed uint64, nodes, edges int) EdgeList {
	random := rand.New(rand.NewPCG(seed, 0))
	list := EdgeList{Directed: seed&1 != 0, Attributes: []Attribute{{Name: "kind"}}}
	for _, i := range random.Perm(nodes) {
		list.Names = append(list.Names, fmt.Sprint(strings.Repeat("é-long-prefix", i%3), i))
		list.Attributes[0].Texts = append(list.Attributes[0].Texts, fmt.Sprint(i%5))
	}
	for range edges {
		list.Edges = append(list.Edges, Edge{random.Int32N(int32(nodes)), random.Int32N(int32(nodes))})
	}
	if seed&2 != 0 {
		list.Values, list.Covariates = &Column{Name: "value"}, []Column{{Name: "sign", Levels: []string{"+", "-"}}}
		for range edges {
			list.Values.Numbers = append(list.Values.Numbers, float64(random.IntN(4)))
			list.Covariates[0].Numbers = append(list.Covariates[0].Numbers, float64(random.IntN(2)))
		}
	}
	if seed&4 != 0 {
		for node := range nodes {
			list.Sides = append(list.Sides, uint8(node&1))
		}
		for i, e := range list.Edges {
			list.Edges[i] = Edge{e.From &^ 1, e.To | 1}
		}
	}
	return list
}

func mustNew(tb testing.TB, list EdgeList) *Graph {
	tb.Helper()
	g, err := New(list)
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func encode(tb testing.TB, g *Graph) []byte {
	tb.Helper()
	var b bytes.Buffer
	if n, err := g.WriteTo(&b); err != nil || int(n) != b.Len() {
		tb.Fatal(n, err)
	}
	return b.Bytes()
}

// describe lists the edges by name with their columns, whatever their order.
func describe(list EdgeList) (rows []string) {
	for i, e := range list.Edges {
		from, to := list.Names[e.From], list.Names[e.To]
		if !list.Directed && from > to {
			from, to = to, from
		}
		for _, c := range list.Columns() {
			to += fmt.Sprint(" ", c.Numbers[i])
		}
		rows = append(rows, from+" "+to)
	}
	slices.Sort(rows)
	return rows
}

func checkAdjacency(t *testing.T, g *Graph) {
	t.Helper()
	a, list := g.Adjacency(), g.EdgeList()
	want, loops := make([][]int32, len(a.Starts)-1), 0
	for _, e := range list.Edges {
		out, in := e.From<<a.Shift(), (e.To+1)<<a.Shift()-1
		want[out] = append(want[out], e.To)
		want[in] = append(want[in], e.From)
		loops += flag(e.From == e.To, 1)
	}
	for run := range want {
		if slices.Sort(want[run]); !slices.Equal(want[run], a.Run(run)) {
			t.Fatalf("run %d is %v, want %v", run, a.Run(run), want[run])
		}
		for at := a.Starts[run]; a.Edges != nil && at < a.Starts[run+1]; at++ {
			if e := (Edge{int32(run >> a.Shift()), a.Neighbours[at]}); list.Edges[a.Edges[at]].folded() != e.folded() {
				t.Fatalf("entry %v points to edge %v", e, list.Edges[a.Edges[at]])
			}
		}
	}
	if loops != g.LoopCount() {
		t.Errorf("%d loops, want %d", g.LoopCount(), loops)
	}
}

func TestNewKeepsTheGraphAndOrdersIt(t *testing.T) {
	for seed := range uint64(8) {
		for _, size := range [][2]int{{2, 0}, {6, 40}, {300, 200}, {2000, 34000}} {
			list := randomList(seed, size[0], size[1])
			g := mustNew(t, list)
			if !slices.Equal(describe(list), describe(g.EdgeList())) {
				t.Fatalf("seed %d, size %v: the edges changed", seed, size)
			}
			checkAdjacency(t, g)
			for i, name := range list.Names {
				node, ok := g.Find(name, int(list.side(int32(i))))
				if !ok || g.Name(node) != name || g.Attributes()[0].Texts[node] != list.Attributes[0].Texts[i] {
					t.Fatalf("seed %d: lost node %q", seed, name)
				}
			}
		}
	}
}

func TestEdgeOrderDoesNotMatter(t *testing.T) {
	for seed := range uint64(2) {
		g := mustNew(t, randomList(seed, 50, 400))
		list := g.EdgeList()
		slices.SortFunc(list.Edges, func(a, b Edge) int {
			return cmp.Or(cmp.Compare(a.folded().From, b.folded().From), cmp.Compare(a.folded().To, b.folded().To))
		})
		if diff := gocmp.Diff(g.Adjacency(), mustNew(t, list).Adjacency()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNewRefusesBadLists(t *testing.T) {
	names, edge := []string{"a", "b"}, []Edge{{0, 1}}
	for want, list := range map[string]EdgeList{
		"two nodes":    {Names: []string{"a", "b", "a"}},
		"not a node":   {Names: names, Edges: []Edge{{-1, 1}}},
		"one side":     {Names: names, Sides: []uint8{1, 1}, Edges: edge},
		"0 values":     {Names: names, Edges: edge, Values: &Column{}},
		"its levels":   {Names: names, Edges: edge, Values: &Column{Numbers: []float64{1}, Levels: []string{"x"}}},
		"Sides must":   {Names: names, Sides: []uint8{0}},
		"for 2 nodes":  {Names: names, Attributes: []Attribute{{}}},
		"has an end t": {Names: names, Edges: []Edge{{0, 2}}},
	} {
		if _, err := New(list); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestFilter(t *testing.T) {
	for seed := range uint64(8) {
		g := mustNew(t, randomList(seed, 10, 90))
		even, odd := g.Filter(func(e int) bool { return e%2 == 0 }), g.Filter(func(e int) bool { return e%2 == 1 })
		checkAdjacency(t, even)
		checkAdjacency(t, odd.WithoutValues())
		both := append(describe(even.EdgeList()), describe(odd.EdgeList())...)
		if slices.Sort(both); even.EdgeCount() != 45 || !slices.Equal(both, describe(g.EdgeList())) {
			t.Errorf("seed %d: the halves do not make the whole", seed)
		}
	}
}

func TestBuilder(t *testing.T) {
	b := Builder{Bipartite: true}
	b.AddEdge("1", "1")
	b.AddValuedEdge("1", "2", 5)
	b.AddNode("alone", 1)
	g, err := b.Graph()
	if err != nil {
		t.Fatal(err)
	}
	want := DegreeStats{Min: 1, Max: 2, Mean: 4.0 / 3, Isolated: 1}
	if values := g.Values().Numbers; g.SideCounts() != [2]int{1, 3} || g.Degrees() != want || !math.IsNaN(values[0]) || values[1] != 5 {
		t.Errorf("sides %v, degrees %v, values %v", g.SideCounts(), g.Degrees(), values)
	}
}

func TestEncodingRoundTripsAndNoticesDamage(t *testing.T) {
	for seed := range uint64(8) {
		g := mustNew(t, randomList(seed, 20, 30))
		data := encode(t, g)
		back, err := Decode(data)
		if err != nil {
			t.Fatal(err)
		}
		if diff := gocmp.Diff(g.EdgeList(), back.EdgeList(), cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
		for i := range data {
			damaged := slices.Clone(data)
			damaged[i] ^= 4
			_, errCut := Decode(data[:i])
			if _, err := Decode(damaged); err == nil || errCut == nil {
				t.Fatalf("damage at byte %d went unnoticed", i)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(8) {
		data := encode(f, mustNew(f, randomList(seed, 4, 3)))
		f.Add(data[len(magic) : len(data)-crc32.Size])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		data := append([]byte(magic), body...)
		g, err := Decode(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
		if err != nil {
			return
		}
		checkAdjacency(t, g)
		if back, err := Decode(encode(t, g)); err != nil || !bytes.Equal(encode(t, back), encode(t, g)) {
			t.Errorf("the graph does not survive encoding: %v", err)
		}
	})
}

func TestWithNumbersGivesBareGraphValues(t *testing.T) {
	for _, directed := range []bool{false, true} {
		list := EdgeList{Directed: directed, Names: []string{"a", "b", "c"}, Edges: []Edge{{0, 1}, {1, 1}, {1, 2}, {2, 0}}}
		bare, err := New(list)
		if err != nil {
			t.Fatal(err)
		}
		list = bare.EdgeList()
		list.Values = &Column{Name: "weight", Numbers: []float64{4, 5, 6, 7}}
		got := bare.WithNumbers(slices.Clone(list.Values.Numbers))
		want, _ := New(list)
		if !reflect.DeepEqual(got.Adjacency(), want.Adjacency()) || !reflect.DeepEqual(got.Values(), want.Values()) || got.LoopCount() != 1 || bare.Values() != nil {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestZeroIsValueSurvivesEncoding(t *testing.T) {
	for _, isValue := range []bool{false, true} {
		g, _ := New(EdgeList{Names: []string{"a", "b"}, Edges: []Edge{{0, 1}}, Values: &Column{Numbers: []float64{0}, ZeroIsValue: isValue}})
		var data bytes.Buffer
		_, _ = g.WriteTo(&data)
		if g, err := Decode(data.Bytes()); err != nil || g.Values().ZeroMeansNoEdge() == isValue {
			t.Errorf("ZeroIsValue %v was lost: %v", isValue, err)
		}
	}
}
