package read

import (
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const casesDir = "../../testdata/cases"

func caseText(tb testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join(casesDir, name))
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func wantNote(t *testing.T, text string, options Options, fragment string, want bool) {
	t.Helper()
	if _, account := mustRead(t, text, options); strings.Contains(strings.Join(account.Notes, " "), fragment) != want {
		t.Errorf("%.100q: a note with %q should be there: %v\n%q", text, fragment, want, account.Notes)
	}
}

func TestFilesOfOtherPrograms(t *testing.T) {
	dir, answers := answerTable(t, filepath.Join(casesDir, "ANSWERS.tsv"))
	for _, want := range answers {
		checkCounts(t, filepath.Join(dir, want["file"]), Options{}, want)
	}
}

func TestCasesWithOptions(t *testing.T) {
	for _, c := range []struct {
		file    string
		options Options
		want    map[string]string
	}{
		{"correlations-unit-diagonal.csv", Options{}, map[string]string{"edges": "1770", "self_loops": "0"}},
		{"correlations-two-decimals.csv", Options{}, map[string]string{"edges": "1770", "self_loops": "0"}},
		{"rounded-symmetric.csv", Options{}, map[string]string{"edges": "3", "weight_sum": "1"}},
		{"rounded-symmetric.csv", Options{Undirected: true}, map[string]string{"edges": "3", "weight_sum": "1"}},
		{"mostly-both-ways.csv", Options{Undirected: true}, map[string]string{"edges": "3", "weight_sum": "9"}},
		{"user-item-ratings.csv", Options{Bipartite: true}, map[string]string{"nodes": "500"}},
		{"user-item-ratings.csv", Options{Unipartite: true}, map[string]string{"nodes": "300", "directed": yes}},
		{"citing-cited.csv", Options{}, map[string]string{"edges": "529", "directed": yes}},
		{"relative-times.txt", Options{Undirected: true}, map[string]string{"weight_sum": "2995"}},
		{"layer-first.edges", Options{Source: "2", Target: "3", Directed: true, Repeats: "keep"}, map[string]string{"edges": "102", "directed": yes}},
	} {
		checkCounts(t, filepath.Join(casesDir, c.file), c.options, c.want)
	}
	checkCases(t, "f", []fileCase{
		{text: caseText(t, "bare-ampersand.gml"), want: "a&copy-R&notes"},
		{text: caseText(t, "r-escaped-quote.txt"), want: `a-b b-x "y" z`},
		{text: caseText(t, "user-item-ratings.csv"), want: "!--bipartite"},
		{text: caseText(t, "layer-first.edges"), want: "!--source 2 --target 3"},
		{caseText(t, "layer-first.edges"), "!--source 2 --target 3", Options{Weight: none}},
	})
}

// multiplex writes random edges in layers. A row's format takes the layer, the source and the target.
func multiplex(nodes, layers, edges int, format string) string {
	random := rand.New(rand.NewPCG(1, 2))
	var text strings.Builder
	for layer := range layers {
		for range edges {
			fmt.Fprintf(&text, format+"\n", 1+layer, 1+random.IntN(nodes), 1+random.IntN(nodes))
		}
	}
	return text.String()
}

func TestLayersAreNotEnds(t *testing.T) {
	for _, size := range [][3]int{{50, 3, 100}, {3000, 7, 2500}, {30, 100, 60}} {
		rows := func(format string) string { return multiplex(size[0], size[1], size[2], format) }
		checkCases(t, "f", spellings("!or --source 2 --target 3", rows("%d %d %d 1"), rows("%d,%d,%d"), "kind,who,whom\n"+rows("%d,%d,%d")))
		checkCases(t, "f", spellings("!or --source 1 --target 3", rows("%[2]d %[1]d %[3]d %[1]d 1")))
		pooled := describeOf(t, rows("%[2]d %[3]d"))
		checkCases(t, "f", spellings(pooled, "layerID nodeID nodeID\n"+rows("%d %d %d"), "# layer source target\n"+rows("%d %d %d")))
	}
	checkCases(t, "f", spellings(describeOf(t, multiplex(20, 3, 99, "%[2]d %[3]d")), multiplex(20, 3, 99, "%[2]d %[3]d %[1]d")))
	wantNote(t, "source,target,layer\na,b,work\n", Options{}, `Set the column "layer" aside`, true)
}

func TestTimesAreNotSummed(t *testing.T) {
	lines := strings.SplitAfter(caseText(t, "relative-times.txt"), "\n")
	slices.Sort(lines)
	checkCases(t, "f", spellings("!--weight none or --weight 3", strings.Join(lines, ""), tangle("%[3]s %[4]s %[7]d")))
	// Weights may be sorted, and counts may repeat their pairs.
	for _, text := range []string{tangle("%[3]s %[4]s %[7]d.5"), tangle("%[1]d %[2]d %[5]d") + tangle("%[1]d %[2]d %[5]d")} {
		if g, account := mustRead(t, text, Options{}); g.Values() == nil || g.Values().Name != "column 3" {
			t.Errorf("the values were lost: %q", account.Notes)
		}
	}
}

func TestHeaderStatesDirection(t *testing.T) {
	for _, header := range []string{"citing,cited", "Sender,Receiver", "follower_id,followed_id", "caller,callee", "winner,loser", "employer,employee"} {
		first, second, _ := strings.Cut(header, ",")
		checkCases(t, "f", spellings("bo>al cy>bo", header+"\nbo,al\ncy,bo\n", second+","+first+"\nal,bo\nbo,cy\n"))
		checkCases(t, "f", []fileCase{{text: header + "\nbo,al\nal,bo\n", want: "al-bo"}, {header + "\nbo,al\n", "al-bo", Options{Undirected: true}}})
	}
}

func TestTwoKindsOfNode(t *testing.T) {
	const rows = "\n1,2\n2,3\n"
	checkCases(t, "f", spellings("!--bipartite if they number two kinds", "user_id,item_id"+rows, "author,paper"+rows, "custid,prodid"+rows, "kunde,ware"+rows+"3,3\n"))
	checkCases(t, "f", spellings("1-2 2-3", "user_id,friend_id"+rows, "id1,id2"+rows, "user_a,user_b"+rows, "employee,manager"+rows))
	wantNote(t, "user,item\n1,10\n2,10\n", Options{}, "two sides", true)
	wantNote(t, "a,x\nb,x\n", Options{Unipartite: true}, "two sides", false)
	wantNote(t, "a,b\nb,c\nc,a\n", Options{}, "two sides", false)
}

func TestPandasTables(t *testing.T) {
	checkCases(t, "f", spellings("al-bo:2 bo-cy:3",
		",,0\nal,bo,2\nbo,cy,3\n", ",,weight\nal,bo,2\nbo,cy,3\n", "level_0,level_1,0\nal,bo,2\nbo,cy,3\n", "gene1,gene2,0\nal,bo,2\nbo,cy,3\n",
		"Unnamed: 0,Unnamed: 1,0\nal,bo,2\nbo,cy,3\n",
	))
	checkCases(t, "f", spellings("1-2 2-3 4",
		"FALSE TRUE FALSE FALSE\nTRUE FALSE TRUE FALSE\nFALSE TRUE FALSE FALSE\nFALSE FALSE FALSE FALSE\n",
		"node,1,2,3,4\n1,0,1,0,0\n2,1,0,1,0\n3,0,1,0,0\n4,0,0,0,0\n",
	))
	checkCases(t, "f", []fileCase{
		{text: "source,bo,cy,di\nal,2,,\nbo,,3,4\n", want: "al-bo:2 bo-cy:3 bo-di:4"},
		{text: ",,0\na,b,True\nb,c,False\n", want: "a-b:1 b-c:0"},
		{text: "source,target\n1,2.0\n2,3.0\n", want: "1-2 2-3"},
		{text: "0,1\n2,3\n3,4\n", want: "0-1 2-3 3-4"},
		{text: "0,1\n" + strings.ReplaceAll(tangle("%[1]d,%[2]d"), "0", "5"), want: "!--header"},
		{text: "0,1\n17,9\n0,9\n" + tangle("%[1]d,%[2]d"), want: "!--header"},
		{text: "user,7,8,9\nann,2,3,4\nbo,5,6,0\n", want: "bo-7':5 bo-8':6 ann-7':2 ann-8':3 ann-9':4"},
		{text: "sample,x,y,z\nann,.5,1.5,2.5\n", want: "ann-x':0.5 ann-y':1.5 ann-z':2.5"},
	})
}

func TestFullMatrices(t *testing.T) {
	checkCases(t, "f", spellings("1-2:0.5 1-3:0 2-3:-0.5",
		",1,2,3\n1,1,.5,0\n2,.5,1,-.5\n3,-0.00,-.5,1\n",
		"*Vertices 3\n*Matrix\n1 .5 0\n.5 1 -.5\n0 -.5 1\n", "%%MatrixMarket matrix array real symmetric\n3 3\n1\n.5\n0\n1\n-.5\n1\n",
		"1 1 1\n1 2 .5\n1 3 0\n2 1 .5000001\n2 2 .99999999\n2 3 -.5\n3 1 0\n3 2 -.5\n3 3 1\n",
		"2 1 .5000001\n1 1 1\n1 2 .5\n1 3 0\n2 2 1\n2 3 -.5\n3 1 0\n3 2 -.5\n3 3 1\n",
	))
	checkCases(t, "f", []fileCase{
		{text: ",a,b,c\na,0,1,0\nb,1,0,-1\nc,0,-1,0\n", want: "a-b:1 b-c:-1"},
		{text: ",a,b\na,2,1\nb,1,3\n", want: "a-a:2 a-b:1 b-b:3"},
		{text: "a a\nb b\nc c\na b\n", want: "a-a a-b b-b c-c"},
		{text: "a b 0.5\nb a 0.501\n", want: "a>b:0.5 b>a:0.501"},
		{text: "from,to,weight\na,b,5000000\nb,a,5000001\n", want: "a>b:5e+06 b>a:5.000001e+06"},
		{text: "a b 1e-50\nb a 1e-60\n", want: "a>b:1e-50 b>a:1e-60"},
		{text: "0 1 0\n0 2 1\n1 2 0\n", want: "0-1:0 0-2:1 1-2:0"},
		{text: "0 1 0\n1 0 1\n0 1 0\n", want: "1-2 2-3"},
		{text: "0 3 4 5 6\n3 0 1 1 1\n4 1 0 1 1\n5 1 1 0 2\n6 1 1 2 0\n", want: "1-2:3 1-3:4 1-4:5 1-5:6 2-3:1 2-4:1 2-5:1 3-4:1 3-5:1 4-5:2"},
		{text: "a 0\nb 2 0\nc 1 3 0\nd 4 1 1 0\n", want: "!if the table is a matrix, pass --format matrix"},
		{"a 0\nb 2 0\nc 1 3 0\nd 4 1 1 0\n", "a-b:2 a-c:1 a-d:4 b-c:3 b-d:1 c-d:1", Options{Format: matrixFormat}},
	})
}

func zipped(names ...string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for _, name := range names {
		if member, _ := archive.Create(name); !strings.HasSuffix(name, "/") {
			_, _ = member.Write([]byte("a pp b c\n"))
		}
	}
	_ = archive.Close()
	return data.String()
}

func TestArchivesAndOtherFormats(t *testing.T) {
	xz := caseText(t, "pandas.csv.xz")
	checkCases(t, "f", []fileCase{
		{text: zipped("data/", "data/x.sif", "__MACOSX/data/._x.sif"), want: "a-b a-c"},
		{text: zipped("a.csv", "b.csv"), want: "!holds 2 files"},
		{text: zipped("indices.npy"), want: "!.npz"},
		{text: "ARROW1\x00\x00\xff\xff", want: "!Feather"},
		{text: "\xd0\xcf\x11\xe0\xa1\xb1", want: "!.xls"},
		{text: string(gzipped([]byte("X\n\x00\x00\x00\x03"))), want: "!.rds"},
	})
	for size := 6; size < len(xz); size++ {
		if _, _, err := From(t.Context(), strings.NewReader(xz[:size]), "f", Options{}); err == nil {
			t.Errorf("xz cut to %d bytes passed", size)
		}
	}
}

// The file is from graph-tool 2.98, and has properties of most types.
func TestGraphToolProperties(t *testing.T) {
	text := caseText(t, "graph-tool-properties.gt")
	g, _ := mustRead(t, text, Options{Covariates: []string{"long"}})
	if got, want := describe(g), "cy>ann:0.5:-0.25 ann>bob:1.5:0 bob>cy:2.5:1e+10 Zoë"; got != want {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(g.Attributes()); got != "[{b [1 1 0 0]} {s [300 -3 0 7]} {i [300 -3 0 7]} {l [300 -3 0 7]}]" {
		t.Errorf("got %s", got)
	}
	for size := 8; size < len(text); size++ {
		checkCases(t, "f", spellings("!cut short", text[:size]))
	}
}

func TestSpellingsOfOneName(t *testing.T) {
	checkCases(t, "f", []fileCase{
		{text: "a,Zo\u00eb\nb,Zoe\u0308\n", want: "a-Zoe\u0308 b-Zoe\u0308"},
		{text: "a,O’N B\nb,O'N\u00a0B\n", want: "a-O'N\u00a0B b-O'N\u00a0B"},
		{text: "a,O’N\n", want: "a-O’N"},
		{"1,2\n3,２\n", "1-2 3-２", Options{Names: "id"}},
		{"1,2\n3,２\n２,2\n", "1-2' 3-2' ２-2'", Options{Bipartite: true}},
		{"a,O'N\n", "a-O'N", Options{Nodes: writeFile(t, "id,age\na,1\nO’N,2\n")}},
		{text: "from,to\n1,2.0e+00\n2,3.0e+00\n", want: "1-2 2-3"},
		{text: "from,to\n100000,2\n2,1e+05\n", want: "2-100000"},
		{text: "source,1,2,3\n1.0,0,1,0\n2.0,1,0,1\n3.0,0,1,0\n", want: "1-2 2-3"},
		{text: ring(20, "%d %d\n") + "3 NA\n", want: "!line 21: the row's source or target is missing"},
		{text: "c,b,a,\n2,3,1,a\n5,1,3,b\n1,5,2,c\n", want: "!may be a matrix"},
	})
	wantNote(t, "Ann,bo\nann.,cy\n", Options{}, "only in letter case", true)
	if _, _, err := From(t.Context(), strings.NewReader("a b\n"), "f", Options{Nodes: writeFile(t, "id,age\na,1\nTotal,1\n")}); err == nil {
		t.Error("a row of totals passed for a node")
	}
}

func TestTwoKindsOfNodeWithoutHeader(t *testing.T) {
	_, rows, _ := strings.Cut(caseText(t, "user-item-ratings.csv"), "\n")
	checkCases(t, "f", spellings("!counts up to a number of its own; pass --bipartite", rows))
	if g, _ := mustRead(t, rows, Options{Unipartite: true}); g.NodeCount() != 300 {
		t.Errorf("got %d nodes", g.NodeCount())
	}
	mustRead(t, multiplex(100, 1, 2000, "%[2]d %[3]d"), Options{}) // has loops by chance too
}
