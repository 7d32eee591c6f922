package read

import (
	"strings"
	"testing"
	"time"
)

func graphMLCases() []fileCase {
	wrap := func(keys, body string) string {
		return `<?xml version="1.0"?>` + "\n<!-- x -->\n<graphml>" + keys + `<graph edgedefault="undirected">` + body + "</graph></graphml>"
	}
	const ab = `<node id="a"/><node id="b"/>`
	return []fileCase{
		{text: wrap("", `<edge source="b" target="a"/>`+ab+`<node id="c &amp; d"/>`), want: "a-b c & d"},
		{text: wrap(`<key id="d0" for="edge" attr.name="weight"><default>2</default></key>`,
			ab+`<edge source="a" target="b"/><edge source="b" target="b"><data key="d0"> 0.5 </data></edge>`), want: "a-b:2 b-b:0.5"},
		{text: wrap(`<key id="v" for="node" attr.name="name"/>`,
			`<node id="n0"><data key="v">x</data></node><node id="n1"><data key="v">y</data></node><edge source="n1" target="n0" directed="true"/>`), want: "y>x"},
		{text: wrap("", `<node id="g"><graph edgedefault="undirected">`+ab+`<edge source="a" target="b"/></graph></node>`), want: "a-b g"},
		{text: "<?xml version='1.0' encoding='ISO-8859-1'?><graphml><graph edgedefault='directed'><node id='\xe9'/><edge source='\xe9' target='\xe9'/></graph></graphml>", want: "é>é"},
		{wrap("", `<node id="a"><data key="bipartite">1</data></node><node id="b"><data key="bipartite">0</data></node><edge source="a" target="b"/>`), "b-a'", Options{Bipartite: true}},
		{text: wrap("", ab+"\n"+`<edge source="a" target="z"/>`), want: `!line 4: the edge names node "z"`},
		{text: wrap("", ab+ab), want: "!declared twice"},
		{text: wrap("", "<hyperedge/>"), want: "!hyperedge"},
		{text: wrap("", "</graph><graph>"), want: "!second graph"},
		{text: wrap("", strings.Repeat("<x>", MaxNesting)), want: "!deeper than the limit"},
		{text: "<graphml><graph>" + ab, want: "!line 1: the XML is malformed"},
		{text: `<!DOCTYPE graphml [<!ENTITY e "x">]><graphml><graph><node id="&e;"/></graph></graphml>`, want: "!malformed"},
	}
}

func gexfCases() []fileCase {
	const nodes = `<nodes><node id="0" label="a"/><node id="1" label="b"><nodes><node id="2" label="c"/></nodes></node></nodes>`
	wrap := func(graph, edges string) string {
		return "<gexf><graph " + graph + nodes + "<edges>" + edges + "</edges></graph></gexf>"
	}
	return []fileCase{
		{text: wrap(">", `<edge source="1" target="0"/>`), want: "a-b c"},
		{wrap(">", `<edge source="1" target="0"/>`), "0-1 2", Options{Names: "id"}},
		{text: wrap(`defaultedgetype="directed">`, `<edge source="1" target="0"/><edge source="1" target="2" type="mutual" weight="3"/>`), want: "b>a:1 b>c:3 c>b:3"},
		{wrap(`><attributes class="edge"><attribute id="0" title="km"><default>9</default></attribute></attributes>`,
			`<edge source="0" target="1"/><edge source="1" target="2"><attvalues><attvalue for="0" value="4"/></attvalues></edge>`),
			"a-b:9 b-c:4", Options{Covariates: []string{"km"}}},
	}
}

func gmlCases() []fileCase {
	return []fileCase{
		{text: "Creator \"x\"\n# note\ngraph [ directed 1 node [ id 0 label \"a &#233;\" graphics [ id 5 ] ] node [id 1 label \"[b]\"]\nedge [ source 1 target 0 value 2.5 ] ]", want: "[b]>a é:2.5"},
		{text: `graph [ node [ id 1 label "x" ] node [ id 2 label "x" ] edge [ source 1 target 2 ] ]`, want: "1-2"},
		{text: "graph [\nnode [ id 1 ]\nedge [ source 1 ] ]", want: "!line 3: the edge lacks"},
		{text: "graph [ node [ id 1 ]", want: "!ends before"},
		{text: "graph [" + strings.Repeat(" a [", MaxNesting), want: "!deeper than the limit"},
	}
}

func dotCases() []fileCase {
	return []fileCase{
		{text: "/* x\n y */ graph G { a -- b -- \"c \\\"d\\\"\"; é; b:p -- a2 }", want: `a-b b-a2 b-c "d" é`},
		{text: "digraph { edge [weight=2]; a -> {b c}; subgraph s { edge [weight=3] c -> d } b -> d [weight=\"4\"] d -> a }", want: "a>b:2 a>c:2 b>d:4 c>d:3 d>a:2"},
		{text: "strict graph { a -- b [weight=2]; b -- a [weight=5]; b -- c }", want: "a-b:5 b-c:1"},
		{text: "graph { 0 [name=x]; 1 [name=y]; 0 -- 1 }", want: "x-y"},
		{text: "graph { // 5\" tall\n\"a\" + \"b\"+\n\"c\" -- \"\\\" + \\\"\" [label=<\">]; \"+\" -- \"d\" + \"\" }", want: "+-d abc-\" + \""},
		{text: "graph {\n\"a\" +\n\"b\" -- ;\n}", want: "!line 3: the DOT is malformed"},
		{text: "graph {\na -- ;\n}", want: "!line 2: the DOT is malformed"},
		{text: "graph " + strings.Repeat("{", MaxNesting+1), want: "!deeper than the limit"},
		{text: "graph { {" + ring(3000, "%d %d ") + "} -- {" + ring(3000, "%d %d ") + "} }", want: "!expand"},
	}
}

func pajekCases() []fileCase {
	return []fileCase{
		{text: "% x\n*Network n\n*vertices 3\n1 \"a b\" 0.1 0.2\n2 c\n*Arcs\n*Edges\n1 2 2.5 c Blue\n", want: "c-a b:2.5 3"},
		{text: "*Vertices 3\n*Arcs :1 \"likes\"\n2 1\n*Edges\n2 3\n", want: "2>1 2>3 3>2"},
		{text: "*Vertices 3\n*Arcslist\n1 2 3\n2\n*Partition p\n*Vertices 3\n7\n7\n7\n", want: "1>2 1>3"},
		{text: "*Vertices 3\n*Matrix\n0 1 0\n1 0 0\n0 0 0\n", want: "1-2 3"},
		{text: "*Vertices 3 1\n*Matrix\n2 0\n", want: "1-2':2 3'"},
		{text: "*Vertices 3\n#id name\n0 \"a\" 0\n5 \"b\" 0\n9 c\n*Links 1\n5 0 2\n", want: "a-b:2 c"},
		{text: "*Edges\n7 0\n", want: "0-7"},
		{text: "*Vertices 3\n1 a\n2 b\n3 x\n*Bipartite 3\n3 1\n2 3\n", want: "a-x' b-x'"},
		{text: "*Vertices 2\n0 a\n1 b\n*Edges\n0 2\n", want: `!line 5: "2" is not the number`},
		{text: "*Vertices 3\n*Matrix\n0 1 0\n", want: "!should have 3 by 3"},
		{text: "*Vertices 2\n*Edges\n1 3\n", want: `!line 3: "3" is not the number`},
		{text: "*Vertices 400000000\n*Edges\n1 2\n", want: "!line 1: the header claims 400000000 nodes"},
		{text: "*Vertices 4000000000000\n", want: "!past the limit"},
	}
}

func matrixMarketCases() []fileCase {
	const banner = "%%MatrixMarket matrix "
	return []fileCase{
		{text: banner + "coordinate pattern symmetric\n% 9 9 9\n3 3 1\n2 1\n", want: "1-2 3"},
		{text: banner + "coordinate real general\n2 2 2\n2 1 -.5\n1 1 1e1\n", want: "1>1:10 2>1:-0.5"},
		{text: banner + "coordinate integer skew-symmetric\n2 2 1\n2 1 3\n", want: "1>2:-3 2>1:3"},
		{text: banner + "coordinate pattern general\n1 2 1\n1 2\n", want: "1-2' 1'"},
		{text: banner + "array real general\n2 2\n0\n3\n0\n4\n", want: "2>1:3 2>2:4"},
		{text: banner + "array real symmetric\n3 3\n0\n2\n0\n0\n5\n0\n", want: "1-2:2 2-3:5"},
		{text: banner + "coordinate complex general\n", want: "!not a graph with real values"},
		{text: banner + "coordinate pattern general\n2 2 900000000\n1 2\n", want: "!line 2: the header claims 900000000 entries"},
		{text: banner + "coordinate pattern general\n400000000 400000000 1\n1 2\n", want: "!claims 400000000 nodes"},
		{text: banner + "coordinate pattern general\n2 2 1\n0 2\n", want: "!line 3"},
	}
}

func metisCases() []fileCase {
	return []fileCase{
		{text: "% x\n4 2\n2\n1 4\n\n2\n", want: "1-2 2-4 3"},
		{text: "2 1 111 2\n9 8 7 2 5\n9 8 7 1 5\n", want: "1-2:5"},
		{text: "400000000 1\n2\n1\n", want: "!claims 400000000 vertices"},
		{text: "2 5\n2\n1\n", want: "!claims 5 edges"},
		{text: "3 1\n2\n3\n\n", want: "!both its ends"},
		{text: "1 2\n2 3\n", want: "!--format edgelist"},
		{"1 2\n2 3\n", "1-2 2-3", Options{Format: edgeListFormat}},
	}
}

func konectCases() []fileCase {
	return []fileCase{
		{text: "% asym unweighted\n% 1 3 3\n2 1\n", want: "2>1 3"},
		{text: "% bip positive\n1 1 2 1400000000\n1 1 3 1400000001\n", want: "1-1':5"},
		{text: "% sym unweighted\n% 900 2 2\n1 2\n", want: "!claims 900 edges"},
		{text: "% sym unweighted\n% 1 400000000 400000000\n1 2\n", want: "!claims 400000000 nodes"},
	}
}

func sifCases() []fileCase {
	return []fileCase{
		{text: "a pp b c\nd\n", want: "a-b a-c d"},
		{"a b\tbinds to\tc\n", "c-a b:binds to", Options{Weight: "interaction"}},
		{text: "a pp b\na b\n", want: "!line 2"},
	}
}

func adjacencyCases() []fileCase {
	return []fileCase{
		{text: "# x\na b c\nb c\nc\nd\n", want: "a-b a-c b-c d"},
		{text: "# x\nd 0\na 2\nb {'weight': 2}\nc {'weight': 3}\n", want: "a-b:2 a-c:3 d"},
		{text: "a 2\nb {}\n", want: "!ends before"},
		{text: "a 1\nb {}\nc {}\n", want: "!line 3"},
	}
}

func dlCases() []fileCase {
	return append(spellings("a-b b-c d",
		"dl n=4\nlabels:\na,b,c,d\ndata:\n0 1 0 0 1 0\n1 0\n0 1 0 0\n0 0 0 0\n",
		"DL\nN = 4\nFORMAT = FULLMATRIX DIAGONAL PRESENT\nROW LABELS:\n\"a\"\nb\nc\nd\nCOLUMN LABELS:\na b c d\nDATA:\n0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n",
		"dl n=4 labels embedded data:\na b c d\na 0 1 0 0\nb 1 0 1 0\nc 0 1 0 0\nd 0 0 0 0\n",
		"dl n=4, format=nodelist1\nlabels embedded\ndata:\na b\nb a c\nc b\nd\n",
	), []fileCase{
		{text: "dl\nformat=edgelist1\nn=3\ndata:\n2 1 1.5\n2 3\n", want: "2>1:1.5 2>3:1"},
		{text: "dl n=2 format=edgelist1 labels: \"n 5\" b\ndata:\n1 2\n", want: "n 5>b"},
		{text: "dl nr=2 nc=2 format=edgelist2\ndata:\n1 1\n2 1\n", want: "1-1' 2-1' 2'"},
		{text: "dl nr=1 nc=2\nrow labels: a\ncol labels: x y\ndata:\n2 0\n", want: "a-x':2 y'"},
		{text: "dl n=2 nm=2\ndata:\n", want: "!2 matrices"},
		{text: "dl n=2 format=lowerhalf\ndata:\n0\n1 0\n", want: "!is not read"},
		{text: "dl n=2\ndata:\n0 1 1\n", want: "!2 by 2 entries"},
		{text: "dl n=2 format=edgelist1\ndata:\n1 3\n", want: "!line 3"},
		{text: "dl n=400000000 format=edgelist1\ndata:\n1 3\n", want: "!claims 400000000 nodes"},
	}...)
}

func lglCases() []fileCase { return spellings("a-b:2 a-c:3 d", "# a\nb 2\nc 3\n# d\n") }

func TestFormats(t *testing.T) {
	for name, cases := range map[string][]fileCase{
		"graphml": graphMLCases(), "gexf": gexfCases(), "gml": gmlCases(), "dot": dotCases(), "pajek": pajekCases(), "mtx": matrixMarketCases(),
		"dl": dlCases(), "konect": konectCases(), "f.graph": metisCases(), "f.SIF.gz": sifCases(), "f.adjlist": adjacencyCases(), "f.lgl": lglCases(),
	} {
		t.Run(name, func(t *testing.T) { checkCases(t, name, cases) })
	}
}

func TestParquetClaims(t *testing.T) {
	data := string(tinySample().tables()["parquet"])
	// The first page's header starts at byte 4 with its type, and has its unpacked size at byte 7.
	checkCases(t, "f", []fileCase{
		{text: data, want: "7-b:0.5 a-b:2"},
		{text: data[:7] + "\xfe\xff\xff\xff\x0f" + data[8:], want: "!a page claims a size"},
		{text: data[:len(data)/2], want: "!not sound Parquet"},
	})
}

func TestSheets(t *testing.T) {
	nodes, edges := [][]any{{"id", "age"}, {"a", 3}}, [][]any{{"Ties"}, {}, {nil, "From", "To", "Weight"}, {nil, "007", 7, 0.1}, {nil, `x\`, `"y"`, 2}}
	checkCases(t, "f", []fileCase{
		{text: string(workbook(nodes, edges)), want: `7-007:0.1 x\-"y":2`},
		{text: string(workbook([][]any{{"a", "b", time.Unix(1e9, 0).UTC()}, {"# note"}, {"b", "c", time.Unix(2e9, 0).UTC()}})), want: "a-b b-c"},
		{text: string(workbook(edges, edges)), want: "!--sheet"},
		{string(workbook(edges, nodes)), "3-a", Options{Sheet: "sheet2"}},
		{text: string(workbook(edges))[:900], want: "!not a sound xlsx"},
	})
}
