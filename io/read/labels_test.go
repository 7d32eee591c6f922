package read

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestLabels(t *testing.T) {
	plain, _ := mustRead(t, "a,b\n=x,'=x\n", Options{})
	twoSided, _ := mustRead(t, "a,a\nb,c\n", Options{Bipartite: true})
	for _, c := range []struct {
		text, column, want string
		bipartite          bool
	}{
		{text: "b 10\na 9\nz 1\n", want: "[0 1 -1 -1] [9 10] [z]"},
		{text: "name,party\na,left\nb,\n=x,far right\n", want: "[1 -1 0 -1] [far right left] []"},
		{text: "node,block,probability,partition,level_1\n'=x,0,1,3,7\n''=x,0,1,2,7\n", want: "[-1 -1 1 0] [2 3] []"},
		{text: "node,block,level_1\na,0,7\n", column: "level_1", want: "[0 -1 -1 -1] [7] []"},
		{text: "node,side,block\na,1,5\na,0,4\n", bipartite: true, want: "[0 -1 1 -1] [4 5] []"},
		{text: "Faction,Name\nred,a\nred,b\n", want: "[0 0 -1 -1] [red] []"},
		{text: "Id,Label,modularity_class\na,Al,4\nb,Bo,4\n", want: "[0 0 -1 -1] [4] []"},
		{text: "name,party\na,None\nb,NaN\n", want: "[0 -1 -1 -1] [None] []"},
		{text: "a,1\nb,１\n", want: "[0 0 -1 -1] [1] []"},
		{text: "a,1\nb,1.0\n=x,1.10\n", want: "[0 0 1 -1] [1 1.10] []"},
		{text: "a,Zo\u00eb\nb,Zoe\u0308\n", want: "[0 0 -1 -1]"},
		{text: "b 1\na 2\n", bipartite: true, want: "line 2: both sides have a node"},
		{text: "a 1\nb 1\na 2\n", want: "line 3: node \"a\" has another label on line 1"},
		{text: "a 1\nb\n", want: "line 2: the row has one field"},
		{text: "node,block\na,1\n", column: "truth", want: "not among the columns"},
	} {
		g, got := plain, ""
		if c.bipartite {
			g = twoSided
		}
		labels, err := LabelFile(t.Context(), writeFile(t, c.text), Options{})
		if err == nil {
			var blocks []int32
			var levels []string
			blocks, levels, err = labels.Blocks(g, c.column)
			got = fmt.Sprint(blocks, levels, labels.Strangers(g))
		}
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%q\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestNodeFile(t *testing.T) {
	with := func(text string) Options { return Options{Nodes: writeFile(t, text)} }
	checkCases(t, "f", []fileCase{
		{"a b\n", "a-b c", with("a\nb\nc\n")},
		{"a b\n", "a-b c", with("node\na\nc\n")},
		{"A a,B b\n", "A a-B b C c", with("A a\nB b\nC c\n")},
		{"a b\n", "a-b c", with("Details,,Values\nid,group,age\na,x,1\nc,y,2\n")},
		{"a b\n", "a-b c", with("```csv\nid,age\na,1\nc,2\n```\n")},
		{"a b\n", "a-b c d", with("Club members,,\n,,\nid,label,age\na,Al A,1\nb,Bo B,2\nc,Cy C,3\nd,Di D,4\n")},
		{"a b\n", "a-b c", with("id,name\n1,a\n2,b\n3,c\n")},
	})
	g, _ := mustRead(t, "b a\n", with("Id;Label;age\nc;Cy;3\na;Al;\n"))
	if got := fmt.Sprintf("%q", g.Attributes()); got != `[{"Label" ["Al" "" "Cy"]} {"age" ["" "" "3"]}]` {
		t.Error(got)
	}
	if _, _, err := From(t.Context(), strings.NewReader("a b\n"), "f", with("A,1\nB,2\n")); err == nil {
		t.Error("a table of other nodes passed")
	}
}

func TestNumberedNodesBesideLabels(t *testing.T) {
	path := filepath.Join(casesDir, "nodes-title.csv")
	g, _ := mustRead(t, "1 2\n", Options{Nodes: path})
	if got := fmt.Sprintf("%q", g.Attributes()); got != `[{"label" ["Member 1\nfounder" "Member 2" "Member 3"]} {"age" ["21.5" "22.5" "40"]}]` {
		t.Error(got)
	}
	labels, err := LabelFileOf(t.Context(), g, path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if blocks, _, err := labels.Blocks(g, "age"); err != nil || fmt.Sprint(blocks) != "[0 1 2]" {
		t.Errorf("got %v, %v", blocks, err)
	}
}

func TestPairsStayAsWritten(t *testing.T) {
	list, err := PairFile(t.Context(), writeFile(t, "source,target,edge\n2,1,0\n\n2,1,1\nx,x,0\n"), Options{})
	var got []string
	for i, e := range list.Edges {
		got = append(got, fmt.Sprint(list.Names[e.From], ">", list.Names[e.To], "@", list.Lines[i]))
	}
	if err != nil || strings.Join(got, " ") != "2>1@2 2>1@4 x>x@5" {
		t.Errorf("got %q, %v", got, err)
	}
	for text, rows := range map[string]int{"source,target\n": 0, "a,b": 1} {
		if list, err := PairFile(t.Context(), writeFile(t, text), Options{}); err != nil || len(list.Edges) != rows {
			t.Errorf("%q gave %d pairs, %v", text, len(list.Edges), err)
		}
	}
}

func TestNodeTablesAsPeopleSaveThem(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n1,5\n2,1\n3,5\n":          "[{1 [5 1 5]}]",
		"id,age\n1.0,5\n2.0,6\n3.0,7\n": "[{age [5 6 7]}]",
		"id,age\n1,5\n2,6\n1,5\n":       "[{age [5 6 ]}]",
		"id,age\n1,5\n2,6\n1,7\n":       `line 4: node "1" is listed before with another "age"`,
	} {
		g, _, err := From(t.Context(), strings.NewReader("1 2\n2 3\n"), "f", Options{Nodes: writeFile(t, text)})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(g.Attributes())
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %s", text, got)
		}
	}
	g, _ := mustRead(t, "al bo\nbo cy\n", Options{Nodes: writeFile(t, "Wer,Partei\nal,rot\nbo,rot\ncy,blau\n")})
	if got := fmt.Sprint(g.Attributes()); got != "[{Partei [rot rot blau]}]" {
		t.Error(got)
	}
	wantNote(t, "al bo\n", Options{Nodes: writeFile(t, "id,party\nal,red\nbo,Red\n")}, `such as "red" and "Red"`, true)
}

func TestLayersInSeveralSpellings(t *testing.T) {
	const head = "from,to,layer\n"
	checkCases(t, "f", []fileCase{{head + "a,b,1\nb,c,1.0\nc,d,2\n", "a-b:1 b-c:1 c-d:2", Options{FindLayer: true}}})
	wantNote(t, head+"a,b,work\nb,c,Work\n", Options{FindLayer: true}, "Layers that differ only in letter case", true)
}
