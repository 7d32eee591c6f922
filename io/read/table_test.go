package read

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestDialects(t *testing.T) {
	checkCases(t, "f", spellings("a-b b-c",
		"a b\nb c", "a\tb\r\nb\tc\r\n", "a,b\rb,c\r", "a;b\nb;c\n", "a|b\nb|c\n", " a ,\u00a0b \n b , c\n", "a   b\nb\t c\n",
		"\"a\",\"b\"\n\" b\" , \"c\"\n", "a\tb;\nb\tc;\n", "\"a\",\"b\";\nb,c;\n", "a;b;\nb;c;\n", "a\t\tb\nb\t\tc\n",
		"# one\n% two\n\na,b\n,\n# three, four\n// five\nb,c\n\n", "a b # why\nb c\n", "a b {}\nb c {}\n",
		"SOURCE,Target\na,b\nb,c\n", "to,from\nb,a\nc,b\n", "node1 node2\na b\nb c\n", "Gene_A\tGene_B\na\tb\nb\tc\n",
		"from|to\n---|---\na|b\nb|c\n", "Ends,Ends\nfrom,to\na,b\nb,c\n", "#\tfrom\tto\n1\ta\tb\n2\tb\tc\n", "from,to,kind,\na,b,x,see me\nb,c,y,\n", "person,friend\na,b\nb,c\n", "V1,V2\na,b\nb,c\n", "id,kind,SourceNode,TargetNode\n7,x,a,b\n8,y,b,c\n",
		"My ties, 2024\n\nsource,target\na,b\nb,c\n", "My ties,\n,\nfrom,to\na,b\nb,c\n", "sep=;\nsource;target\na;b\nb;c\n",
		"Ties between the three\nsource target\na b\nb c\n", "https://example.org/ties\n# note\na b\nb c\n",
		"\"\",\"x\",\"y\"\n\"1\",\"a\",\"b\"\n\"2\",\"b\",\"c\"\n", "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n",
		",0,1\n0,a,b\n1,b,c\n", ",from,to,\n,a,b,\n,b,c,\n", "#node1\tnode2\na\tb\nb\tc\n", "a likes b\nb hates c\n",
		"source,target\na,b\n\ufeffsource,target\nb,c\n", "source,target,note\na,b,\"one\ntwo, \"\"three\"\"\"\nb,c,\n",
		"a b 1407470400\nb c 1407470401\n", "a b 1407470400000\nb c 1407470401000\n", "a,b,2024-01-31\nb,c,2024-02-01\n",
		"a b 20240131\nb c 20240201\n", "from,to,year\na,b,3\nb,c,4\n", "# from to time\na b 3\nb c 4\n", "from,to,weight\na,b,\nb,c,NA\n",
	))
	checkCases(t, "f", spellings("1-2 2-3",
		"1 2\n2 3\n", "i j\n1 2\n2 3\n", "left end,right end\n1,2\n2,3\n", "A small test network\n1 2\n2 3\n", "1 2\n#4 5\n2 3\n",
		"1385982020 1 2\n1385982040 2 3\n", "time,person,met\n20,1,2\n40,2,3\n", "node1,node2,start,end\n1,2,7,8\n2,3,7,9\n",
		"source_type,source,target_type,target\nx,1,x,2\nx,2,x,3\n", "#Nodes:3 Edges:2\n1 2\n2 3\n", "Ties\nwer;wen\n1;2\n2;3\n",
	))
}

func TestNamesAreTextAsWritten(t *testing.T) {
	checkCases(t, "f", []fileCase{
		{text: "007 7\n7 7.0\nNA 7\n", want: "7-NA 7-007 7-7.0"},
		{text: "4000000000 4\n123456789012345678901 4\n99999999 04\n", want: "4-4000000000 4-123456789012345678901 04-99999999"},
		{text: "\"Doe, J\",\"a \"\"b\"\"\"\n\"Doe, J\",\"a \\\"c\\\"\"\n\"Big\" Al,5'11\"\n", want: `5'11"-"Big" Al a "b"-Doe, J a "c"-Doe, J`},
		{text: "from to\n" + `"a\" b" "c \"d\", e"`, want: `a" b-c "d", e`},
		{text: `"C:\a\","C:\b\"`, want: `C:\a\-C:\b\`},
		{text: "Doe, J;Roe, K\nRoe, K;Poe, E\n", want: "Doe, J-Roe, K Poe, E-Roe, K"},
		{text: "New York,Los Angeles\nSan Jose,New York\n", want: "New York-San Jose New York-Los Angeles"},
		{text: "hub 7\n1 2\n", want: "1-2 7-hub"},
		{text: "al1,al2\nbo1,bo2\n", want: "al1-al2 bo1-bo2"},
		{text: "Child2,Child1,3\na,b,1\n", want: "a-b:1 Child1-Child2:3"},
		{text: "wer,Anteil,wen\na,100,b\nb,viel,c\nc,50,d\n", want: "a-b b-c c-d"},
		{text: "u v\nAl Bo\n", want: "Al-Bo"},
		{text: "=SUM(A1),<script>\n", want: "<script>-=SUM(A1)"},
		{text: "#go,#rust\n#c,#go\n", want: "#c-#go #go-#rust"},
		{text: "user1,user2\nuser3,user4\n", want: "user1-user2 user3-user4"},
		{text: "a,b\n#c,a\n", want: "!line 2: the line may be a comment or an edge"},
		{"a,b\n#c,a\n", "a-b a-#c", Options{Comments: no}},
		{"a,b\n#c,a\n", "a-b", Options{Comments: yes}},
	})
}

func TestValues(t *testing.T) {
	checkCases(t, "f", spellings("a-b:1.5 b-c:2000",
		"a b 1.5\nb c 2e3\n", "a;b;1,5\nb;c;2.000\n", "a b 1,5\nb c 2000\n", "a,b,1.5\nb,c,\"2,000.00\"\n", "a,b,\"1,5\"\nb,c,2 000\n",
		"a,b,150%\nb,c,$2000\n", "a b 1.5 1407470400\nb c 2000 1407470401\n", "x,y,time,Edge Weight\na,b,1,1.5\nb,c,2,+2000\n",
		"a b {'weight': 1.5, 'k': 'x, y'}\nb c {'k': [1, 2], 'weight': np.int64(2000)}\n", "\"\",\"V1\",\"V2\",\"V3\"\n1,a,b,1.5\n2,b,c,2000\n",
		"from,to,escore,combined_score\na,b,1,1.5\nb,c,1,2000\n",
	))
	checkCases(t, "f", []fileCase{
		{text: "a b 1\nb c\nc d NA\n", want: "a-b:1 b-c:NaN c-d:NaN"},
		{text: "from,to,sign\na,b,+\nb,c,-\n", want: "a-b:+ b-c:-"},
		{text: ",0,1,2\n0,1,2,5\n1,2,3,6\n", want: "1-2:5 2-3:6"},
		{text: "a b 0\nb c −2\n", want: "a-b:0 b-c:-2"},
		{"a b 1\nb c 2\nc d x\n", "a-b:1 b-c:2 c-d:x", Options{TextValues: true}},
		{text: "a b 1\nb c 2\nc d x\n", want: `!line 3: "x" in column "column 3" is not a number`},
		{text: "a b 1\n\nb c -Inf\n", want: "!line 3: \"-Inf\" in column \"column 3\" is infinite"},
		{text: "a;b;1.234\nb;c;2\n", want: "!line 1: \"1.234\" may have a decimal mark or a thousands separator"},
		{text: "a\tb\t2\nb\tc\t1,234\n", want: "!--decimal comma"},
		{"a;b;1.234\n", "a-b:1234", Options{Decimal: "comma"}},
		{text: "from,to,score,count\na,b,1,2\n", want: "!--weight"},
		{"from,to,score,count\na,b,1,2\n", "a-b:2", Options{Weight: "Count"}},
		{"a b 1407470400\n", "a-b:1.4074704e+09", Options{Weight: "3"}},
		{"a b 3\n", "a-b", Options{Weight: none}},
		{"a b 3\n", "!matches nothing", Options{Weight: "w"}},
		{"p,q,r,km,by\nx,a,b,2.5,bus\ny,b,c,,air\n", "a-b:2.5:bus b-c:NaN:air", Options{Source: "q", Target: "3", Covariates: []string{"km", "by"}}},
		{"p,y,km\na,b,1\n", "a-b:1", Options{Source: "y", Target: "q", Weight: "w", Covariates: []string{"km", "by"}, IfPresent: true}},
		{"from,to,km\na,b,1\n", "!is not among the columns", Options{Covariates: []string{"miles"}}},
	})
}

func TestNumbersParseExactly(t *testing.T) {
	for text, want := range map[string]float64{"0.1": 0.1, ".8499999999999999": .8499999999999999, "123456.78901234": 123456.78901234, "1.": 1, "-0": 0} {
		if x, ok := parseNumber([]byte(text), '.'); !ok || math.Float64bits(x) != math.Float64bits(want) {
			t.Errorf("%q gave %v", text, x)
		}
	}
	for _, text := range []string{"", "-", ".", "0x10", "1_000", "1,23", "1.2.3", "12:30", "e5", "1 2", "%", ",1"} {
		if x, ok := parseNumber([]byte(text), '.'); ok {
			t.Errorf("%q gave %v", text, x)
		}
	}
}

func TestDirection(t *testing.T) {
	checkCases(t, "f", []fileCase{
		{text: "a b\nb a\nc b\nb c\nc c\n", want: "a-b b-c c-c"},
		{text: "# Directed graph\na b 2\nb a 2\n", want: "a-b:2"},
		{text: "a b 2\nb a 3\n", want: "a>b:2 b>a:3"},
		{text: "a b\na b\nb a\n", want: "a>b:2 b>a:1"},
		{text: "# Directed graph\nb a\n", want: "b>a"},
		{text: "# Undirected graph, not directed\nb a\n", want: "a-b"},
		{text: "Source,Target,Type\nb,a,Directed\n", want: "b>a"},
		{text: "Source,Target,Type,Weight\nb,a,Undirected,1\na,b,Undirected,2\n", want: "a-b:3"},
		{text: "Source,Target,Type\nb,a,Directed\nb,c,Undirected\n", want: "b>a b>c c>b"},
		{"a b\nb a\n", "a>b b>a", Options{Directed: true}},
		{"1 1\n1 2\n2 1\nx 1\n", "1-1' 1-2' 2-1' x-1'", Options{Bipartite: true}},
	})
	for pairs, want := range map[int]bool{100: true, 101: false} {
		if g, _ := mustRead(t, ring(pairs, "%d %d\n")+"1 0\n", Options{}); g.Directed() != want || g.Values() != nil {
			t.Errorf("one of %d pairs both ways: directed is %v", pairs, g.Directed())
		}
	}
}

func TestRepeats(t *testing.T) {
	const reals = "a b 0.5\nb c 2\na b 1.5\n"
	checkCases(t, "f", []fileCase{
		{text: "a b\nb c\na b\n", want: "a-b:2 b-c:1"},
		{text: "a b 2\nb c 1\na b 3\na b NA\n", want: "a-b:5 b-c:1"},
		{text: "a b 0.5\nb c 1\na b 0.5\n", want: "a-b:0.5 b-c:1"},
		{text: reals, want: `!line 3: the pair "a", "b" is on line 1 too, with another value`},
		{text: "from,to,rating\na,b,4\na,b,5\n", want: "!--repeats keep"},
		{reals, "a-b:0.5 a-b:1.5 b-c:2", Options{Repeats: "keep"}},
		{reals, "a-b:2 b-c:2", Options{Repeats: "merge"}},
		{reals, "a-b:1 b-c:2", Options{Repeats: "mean"}},
		{reals, "a-b b-c", Options{Weight: none}},
		{"a b\nb a\na b\nb a\n", "a-b a-b", Options{Repeats: "keep"}},
		{"from,to,x\na,b,1\na,b,2\n", "!with another x", Options{Covariates: []string{"x"}}},
	})
	for _, format := range []string{"%d %d\n", "%d %d 1\n", "%d %d\n%[2]d %[1]d\n"} {
		clean, _ := mustRead(t, ring(100, format), Options{})
		stray := strings.SplitAfter(fmt.Sprintf(format, 4, 5), "\n")[0]
		checkCases(t, "f", spellings(describe(clean), ring(100, format)+stray+stray))
	}
}

func TestBadTables(t *testing.T) {
	names := ring(60, "n%d,n%d\n")
	checkCases(t, "f", []fileCase{
		{text: "", want: "!holds no data"},
		{text: "# only\n\n", want: "!holds no data"},
		{text: "source,target\n", want: "!holds no edges"},
		{text: "a\n", want: "!line 1: the row has one field"},
		{text: "a\nb\nc\n", want: "!line 1: the row has one field"},
		{text: "a\nb c\nc d\n", want: "!line 1: the row has one field"},
		{text: "1\n2 3\n3 4\n", want: "!line 1: the row has one field"},
		{text: "a b\nc\nd e\n", want: "!line 2: the row has one field"},
		{text: ring(40000, "%d %d\n") + "7\n", want: "!line 40001: the row has one field"},
		{text: "from,to\na,b\n,c\n", want: "!line 3: the row's source or target is empty"},
		{text: "from,to\na,b\nDoe, J,c\nb,c\n", want: "!line 3: the row has 3 fields"},
		{text: "a,b\nDoe, J,c\nb,c\n", want: "!line 2: the row has more fields"},
		{text: "a b\nNew York c\nb c\n", want: "!line 2: the row has more fields"},
		{text: "1,2\n#REF!,3\n2,3\n", want: "!line 2: the row's source or target is a spreadsheet's error"},
		{text: ",w,x,y,z\na,1,0,0,0\nb,0,1,oops,0\nc,0,0,1,1\nd,1,0,0,0\n", want: `!line 3: "oops"`},
		{text: "from,to,weight\na,b,1,5\nb,c,2,5\n", want: "!line 2: the row has 4 fields"},
		{text: "1 2 x\n3 4 1\n4 5 2\n", want: "!line 1: \"x\""},
		{text: "a,b\n\"c,d\n" + ring(40000, "%d,%d\n"), want: "!line 2: a quotation mark"},
		{text: "a,b\n\"c,d\nb,c\n", want: "!line 2: a quotation mark"},
		{text: "1 2 3 4\n2 3\n3 4 5\n", want: "!--format adjacency"},
		{text: "a,b,x;y\nb,c,y;z\n", want: "!--delimiter semicolon or --delimiter comma"},
		{text: "wer,wen\nn1,z\nz,y\n" + names, want: "!--header yes or --header no"},
		{text: "30 60\n" + ring(30, "%d %d\n") + ring(30, "%d %d\n"), want: "!line 1: \"30 60\" may be the graph's size"},
		{text: "{\"nodes\": [], \"links\": []}", want: "!JSON"},
		{text: "<!DOCTYPE html>\n<html lang=en>\n", want: "!web page"},
	})
}

// Blocks are parsed apart, so quotes, names and numbers must hold across their bounds.
func TestLargeTablesAgreeAcrossThreads(t *testing.T) {
	const rows = 20000
	for _, name := range []string{"%d", "n%d", "a-longer-name-%d", "%d000"} {
		text := "source,target,note\n" + ring(rows, name+","+name+",\"x\n1,2,\"\"\n\"\n")
		bare := ring(rows, name+" "+name+"\n")
		want := describeOf(t, bare)
		checkCases(t, "f", []fileCase{{text, want, Options{Threads: 1}}, {text: text, want: want}})
		g, _ := mustRead(t, bare, Options{})
		for i := range rows {
			from, hasFrom := g.Find(fmt.Sprintf(name, i), 0)
			to, hasTo := g.Find(fmt.Sprintf(name, (i+1)%rows), 0)
			if !hasFrom || !hasTo || !g.HasEdge(from, to) || g.NodeCount() != rows || g.EdgeCount() != rows {
				t.Fatalf("%q: edge %d is lost", name, i)
			}
		}
	}
}

func describeOf(t *testing.T, text string) string {
	g, _ := mustRead(t, text, Options{})
	return describe(g)
}

func TestMatrices(t *testing.T) {
	checkCases(t, "f", spellings("a-b b-c d",
		",a,b,c,d\na,0,1,0,0\nb,1,0,1,0\nc,0,1,0,0\nd,0,0,0,0\n", "name;a;b;c;d\na;-;1;;\nb;;-;1;\nc;;;-;\nd;;;;-\n",
		"a b c d\na 0 1 0 0\nb 1 0 1 0\nc 0 1 0 0\nd 0 0 0 0\n", "a,b,c,d\n0,1,0,0\n1,0,1,0\n0,1,0,0\n0,0,0,0\n",
		"Ties\n,d,c,b,a\na,0,0,1.0,NA\nb,0,1.0,NA,1.0\nc,0,NA,1.0,0\nd,NA,0,0,0\n",
	))
	checkCases(t, "f", []fileCase{
		{text: "0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n", want: "1-2 2-3 4"},
		{text: "\"\",\"X1\",\"X2\",\"X3\"\n\"1\",0,2,0\n\"2\",0,0,0\n\"3\",5,0,0\n", want: "1>2:2 3>1:5"},
		{text: ",0,1,2\n0,0,1,1\n1,1,0,0\n2,1,0,0\n", want: "0-1 0-2"},
		{text: ",E1,E2,E3\na,1,0,0\nb,1,1,0\n", want: "a-E1' b-E1' b-E2' E3'"},
		{text: "who,x,y,z\na,2,0,0\nb,1,1,0\n", want: "a-x':2 b-x':1 b-y':1 z'"},
		{",a,b\na,0,1\nb,1,0\n", "a-b' b-a'", Options{Bipartite: true}},
		{",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n", "a-b:2 a-c:0 b-c:1", Options{KeepZeros: true}},
		{text: ",x,y,z,Total\na,1,0,0,1\nb,0,1,0,1\n", want: "!totals"},
		{text: "3,2,5,4,2,7\n2,6,3,3,8,2\n4,4,2,9,3,5\n", want: "!may be a matrix"},
		{text: ",kind,v,w,x,y,z\na,p,0,0,0,0,1\nb,q,0,1,0,0,0\n", want: "!may be a matrix"},
		{text: ",a,b,c\na,0,1,0\nd,1,0,1\nc,0,1,0\n", want: "!--bipartite"},
	})
}

func TestMatrixOrList(t *testing.T) {
	rows := func(n int, format string) (text string) {
		for i := range n {
			text += fmt.Sprintf(format+"\n", 1+i, 20+i*7%11, 40+i*5%13)
		}
		return text
	}
	const many = ",3,4,5,6,7,8,9"
	for text, edges := range map[string]int{
		",x,y,z\n" + rows(12, "%d,%d.5,%d.5,1.5"):               36,
		",p,q,weight,a,b,c,d,e,f\n" + rows(12, "%d,%d,%d"+many): 12,
		"site,k,l,m,n,o,r,s,t,z\n" + rows(10, "%d,%d,%d"+many):  90,
	} {
		if g, _ := mustRead(t, text, Options{}); g.EdgeCount() != edges {
			t.Errorf("%.40q gave %d edges", text, g.EdgeCount())
		}
	}
	checkCases(t, "f", spellings("!may be a matrix",
		",0,1,2,3,4,5,6,7,8\n"+rows(12, "%d,%d,%d"+many), "site,k,l,m,n,o\n"+rows(12, "%d,%d,%d,3,4,5"), strings.Repeat("1,0,1\n0,1,1\n", 4),
	))
}
