package read

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// exactBytes joins a header, texts parted by spaces, and arrays.
func exactBytes(header, texts string, arrays ...any) []byte {
	data := []byte(exactSignature + header + "\n")
	for text := range strings.FieldsSeq(texts) {
		data = append(append(data, text...), 0)
	}
	for _, array := range arrays {
		data, _ = binary.Append(data, binary.LittleEndian, array)
	}
	return data
}

func exactFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

var exactTwins = []struct {
	name, text string
	options    Options
	data       []byte
}{
	{"repeats", "source,target\nb,a\na,c\na,c\n", Options{},
		exactBytes(`{"nodes":3,"edges":3}`, "b a c", []int32{0, 1, 1}, []int32{1, 2, 2})},
	{"columns", "source,target,kind,weight\nb,a,y,0.1\na,c,x,NA\nc,b,,-2\n", Options{Covariates: []string{"kind"}},
		exactBytes(`{"nodes":3,"edges":3,"columns":[{"name":"kind","levels":["y","unused","x"]},{"name":"weight"}]}`, "b a c",
			[]int32{0, 1, 2}, []int32{1, 2, 0}, []float64{0, 2, math.NaN()}, []float64{0.1, math.NaN(), -2})},
	{"numbers as labels", "source,target,weight\nb,a,10\na,c,9\n", Options{TextValues: true},
		exactBytes(`{"nodes":3,"edges":2,"columns":[{"name":"weight"}]}`, "b a c", []int32{0, 1}, []int32{1, 2}, []float64{10, 9})},
	{"sides", "source,target\n1,1\n2,1\n", Options{Bipartite: true},
		exactBytes(`{"nodes":3,"edges":2,"sides":true}`, "1 1 2", []uint8{1, 0, 0}, []int32{1, 2}, []int32{0, 0})},
	{"numbered", "source,target\n-5,9223372036854775807\n", Options{},
		exactBytes(`{"nodes":2,"edges":1,"numbered":true}`, "", []int64{math.MaxInt64, -5}, []int32{1}, []int32{0})},
	{"ends that imply direction", "citing,cited\na,b\n", Options{},
		exactBytes(`{"nodes":2,"edges":1,"ends":["citing","cited"]}`, "a b", []int32{0}, []int32{1})},
	{"zeros", "%%MatrixMarket matrix array real general\n2 2\n0\n-0.1\n0\n2\n", Options{},
		exactBytes(`{"nodes":2,"edges":4,"direction":"matrix","zeros":true,"columns":[{"name":"weight"}]}`, "1 2",
			[]int32{0, 1, 0, 1}, []int32{0, 0, 1, 1}, []float64{0, -0.1, 0, 2})},
	{"mixed directions", "source,target,type\na,b,Directed\nb,c,Undirected\n", Options{},
		exactBytes(`{"nodes":3,"edges":2,"columns":[{"name":"type","levels":["Directed","Undirected"]}]}`, "a b c", []int32{0, 1}, []int32{1, 2}, []float64{0, 1})},
	{"matrix", "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n2 1\n", Options{},
		exactBytes(`{"nodes":3,"edges":1,"direction":"matrix"}`, "1 2 3", []int32{1}, []int32{0})},
}

func TestExactDataGivesTheGraphOfItsText(t *testing.T) {
	for _, c := range exactTwins {
		want, _, errText := From(t.Context(), strings.NewReader(c.text), "f", c.options)
		got, _, errExact := File(t.Context(), exactFile(t, c.data), c.options)
		if errText != nil || errExact != nil {
			t.Fatal(c.name, errText, errExact)
		}
		lines := cmp.FilterPath(func(p cmp.Path) bool { return p.String() == "Lines" }, cmp.Ignore())
		if diff := cmp.Diff(want.EdgeList(), got.EdgeList(), cmpopts.EquateNaNs(), cmpopts.EquateEmpty(), lines); diff != "" {
			t.Error(c.name, diff)
		}
	}
}

func TestExactDataOfAnotherLengthIsRefused(t *testing.T) {
	whole := exactTwins[1].data
	for length := len(exactSignature); length <= len(whole)+1; length++ {
		_, _, err := File(t.Context(), exactFile(t, append(slices.Clone(whole), 0)[:length]), Options{})
		if (err == nil) != (length == len(whole)) {
			t.Errorf("%d of %d bytes: %v", length, len(whole), err)
		}
	}
}

func TestRolesAreTheReaders(t *testing.T) {
	for text, want := range map[string]Roles{
		"weight,to,from,type\n1,a,b,Directed\n": {Source: 2, Target: 1, Value: 0, Direction: 3, Layer: -1, ValueNamed: true},
		"a,b,0.5\nb,c,2\n":                      {Source: 0, Target: 1, Value: 2, Direction: -1, Layer: -1},
		"a,b,1700000000\nb,c,1700000060\n":      {Source: 0, Target: 1, Value: -1, Direction: -1, Layer: -1},
	} {
		got, err := FindRoles(t.Context(), strings.NewReader(text), "f", Options{})
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Error(text, err, diff)
		}
	}
}

func FuzzExact(f *testing.F) {
	for i, c := range exactTwins {
		f.Add(bytes.TrimPrefix(c.data, []byte(exactSignature)), uint8(i))
	}
	f.Add([]byte("{\"nodes\":1,\"attributes\":[\"block\"]}\na\x00x\x00"), uint8(0))
	path := filepath.Join(f.TempDir(), "data")
	f.Fuzz(func(t *testing.T, data []byte, switches uint8) {
		if err := os.WriteFile(path, append([]byte(exactSignature), data...), 0o666); err != nil {
			t.Fatal(err)
		}
		options := Options{Threads: 1, Directed: switches&1 != 0, Bipartite: switches&2 != 0, TextValues: switches&4 != 0}
		if switches&8 != 0 {
			options.Covariates = []string{"1"}
		}
		before := allocated()
		g, _, err := File(t.Context(), path, options)
		if labels, errLabels := LabelFile(t.Context(), path, options); errLabels == nil && err == nil {
			t.Errorf("one file passed as a graph of %d edges and as a table of %v", g.EdgeCount(), labels.Columns())
		}
		pairs, _ := PairFile(t.Context(), path, options)
		for _, e := range pairs.Edges {
			if min(e.From, e.To) < 0 || int(max(e.From, e.To)) >= len(pairs.Names) {
				t.Errorf("the pair %v is not among %d nodes", e, len(pairs.Names))
			}
		}
		if used := allocated() - before; used > 16<<20+2000*uint64(len(data)) {
			t.Errorf("%d bytes of input took %d MB", len(data), used>>20)
		}
	})
}
