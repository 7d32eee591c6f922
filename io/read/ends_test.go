package read

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// tangle writes a random simple graph of 40 nodes and 150 edges. A row's format
// takes two numbered ends, two named ends, a weight, the row's number and a clock's tick.
func tangle(format string) string {
	random, seen := rand.New(rand.NewPCG(1, 1)), map[[2]int]bool{}
	name := func(node int) string { return fmt.Sprintf("%cob%c", 'A'+node/10, 'a'+node%10) }
	var text strings.Builder
	for row := 0; row < 150; {
		a, b := random.IntN(40), random.IntN(40)
		if pair := [2]int{min(a, b), max(a, b)}; a != b && !seen[pair] {
			seen[pair], row = true, row+1
			fmt.Fprintf(&text, format+"\n", a, b, name(a), name(b), 1+random.IntN(9), row, 100+20*row)
		}
	}
	return text.String()
}

func TestEndsAmongOtherColumns(t *testing.T) {
	graphOf := func(format string) string {
		g, _ := mustRead(t, tangle(format), Options{})
		return describe(g)
	}
	numbers, names := graphOf("%[1]d %[2]d"), graphOf("%[3]s %[4]s")
	checkCases(t, "f", spellings(numbers,
		"from to\n"+tangle("%[6]d %[1]d %[2]d"),
		"sent_at,a,b\n"+tangle("2020-01-1%[5]d 10:00,%[1]d,%[2]d"),
		"person_id,person_name,friend_id,friend_name\n"+tangle("%[1]d,%[3]s,%[2]d,%[4]s"),
		"# Columns: source target time\n"+tangle("%[1]d %[2]d %[7]d"),
		"# Undirected, made from the directed graph\n"+tangle("%[1]d %[2]d"),
		"# Films directed by Lee\n"+tangle("%[1]d %[2]d"),
		tangle("%[1]d -> %[2]d"), tangle("%[1]d\tbinds\t%[2]d"), tangle("%[1]d,%[2]d,2020011%[5]d101112"),
	))
	checkCases(t, "f", spellings(names,
		"0,1\n"+tangle("%[3]s,%[4]s"), "x,y\n"+tangle("%[3]s,%[4]s"), "home,away\n"+tangle("%[3]s,%[4]s"),
		"match,host,guest\n"+tangle("%[7]d,%[3]s,%[4]s"),
		"Friends, 2019\n\n"+tangle("%[3]s,%[4]s"),
		tangle("%[6]d,%[3]s,%[4]s"), tangle("1/%[5]d/2020,%[3]s,%[4]s"),
	))
	checkCases(t, "f", spellings(graphOf("%[3]s %[4]s %[5]d"),
		",Unnamed: 0,host,guest,weight\n"+tangle("%[6]d,%[6]d,%[3]s,%[4]s,%[5]d"),
		"s,t,w\n"+tangle("%[3]s,%[4]s,%[5]d"), "pre_layer,post_layer,weight\n"+tangle("%[3]s,%[4]s,%[5]d"),
		"weight,host,guest\n"+tangle("%[5]d,%[3]s,%[4]s"),
		tangle("%[6]d,%[3]s,%[4]s,%[5]d"), tangle("%[3]s -> %[4]s %[5]d"),
	))
	checkCases(t, "f", spellings("!--source 1 --target 2 or --source 2 --target 3",
		tangle("%[6]d,%[1]d,%[2]d"), tangle("%[7]d %[1]d %[2]d"), tangle("scene%[5]d,%[3]s,%[4]s"),
	))
	checkCases(t, "f", []fileCase{
		{tangle("%[7]d %[1]d %[2]d"), numbers, Options{Source: "2", Target: "3"}},
		{text: "40 40 150\n" + tangle("%[1]d %[2]d"), want: "!line 1: \"40 40 150\" may be the graph's size"},
		{"40 40 150\n" + tangle("%[1]d %[2]d"), numbers, Options{Header: yes}},
		{text: tangle("(%[1]d, %[2]d)"), want: "!in brackets"},
		{text: "nodedef>name VARCHAR,label VARCHAR\na,b\n", want: "!GDF"},
		{text: "SUID,name,shared interaction\n61,a (pp) b,pp\n62,b (pp) c,pp\n", want: "!Cytoscape"},
	})
}

func TestCodesThatLookLikeFractionsAreEnds(t *testing.T) {
	for _, format := range []string{"2%[1]d.1,%[4]s,%[5]d", "%[4]s,2%[1]d.1,%[5]d"} {
		got, _ := mustRead(t, tangle(format), Options{})
		if want, _ := mustRead(t, "source,target,weight\n"+tangle(format), Options{}); describe(got) != describe(want) {
			t.Errorf("rows of %s give %.80s, want %.80s", format, describe(got), describe(want))
		}
	}
}

func TestValuesDoNotPassForEnds(t *testing.T) {
	for name, row := range map[string]func(i int) string{
		"tree":        func(i int) string { return fmt.Sprintf("%d %d", i+1, i/2) },
		"star":        func(i int) string { return fmt.Sprintf("%d 0", i+1) },
		"few sources": func(i int) string { return fmt.Sprintf("%d %d", i/3, 20+i) },
		"ratings":     func(i int) string { return fmt.Sprintf("%d %d", 1000+i/4, i%20) },
		"a few items": func(i int) string { return fmt.Sprintf("%d item%d", i/3, i%8) },
	} {
		var text strings.Builder
		for i := range 90 {
			fmt.Fprintln(&text, row(i), 1+i*7%30)
		}
		if g, _ := mustRead(t, text.String(), Options{}); g.EdgeCount() != 90 || g.Values() == nil {
			t.Errorf("%s: got %.200s", name, describe(g))
		}
	}
}

func TestUnknownTimeIsNoValue(t *testing.T) {
	checkCases(t, "f", []fileCase{{text: "a b 0\nb c 1500000000\n", want: "a-b b-c"}, {text: "a b 0\nb c 0\n", want: "a-b:0 b-c:0"}})
}

func TestUndirectedLeavesBareGraphBare(t *testing.T) {
	const ways = "a b\nb a\nb c\nc b\nc d\n"
	checkCases(t, "f", []fileCase{
		{ways, "a-b b-c c-d", Options{Undirected: true}},
		{ways, "a-b:2 b-c:2 c-d:1", Options{Undirected: true, Repeats: "sum"}},
		{ways + "a b\n", "a-b:3 b-c:2 c-d:1", Options{Undirected: true}},
		{"a b 1\nb a 1\nb c 1\n", "a-b:1 b-c:1", Options{Undirected: true}},
		{"a b 2\nb a 3\nb c 1\n", "a-b:5 b-c:1", Options{Undirected: true}},
	})
}

func TestFewStraysInSmallGraph(t *testing.T) {
	if g, _ := mustRead(t, ring(50, "%d %d\n")+"1 2\n2 3\n3 4\n4 5\n5 6\n", Options{}); g.Values() != nil {
		t.Error("five stray rows turned into counts")
	}
}

func TestNumberedMatrix(t *testing.T) {
	const size = 20
	matrix := func(rows int, named bool) string {
		var text strings.Builder
		for row := -1; row < rows; row++ {
			cells := []string{strings.TrimPrefix(fmt.Sprint(row), "-1")}
			for column := range size {
				switch gap := (row - column + size) % size; {
				case row < 0:
					cells = append(cells, fmt.Sprint(column))
				case gap == 1 || gap == size-1:
					cells = append(cells, "1")
				default:
					cells = append(cells, "0")
				}
			}
			if !named {
				cells = cells[1:]
			}
			text.WriteString(strings.Join(cells, ",") + "\n")
		}
		return text.String()
	}
	g, _ := mustRead(t, ring(size, "%d %d\n"), Options{})
	checkCases(t, "f", append(spellings(describe(g), matrix(size, true), matrix(size, false)), spellings("!cut short", matrix(size-4, true))...))
}

func TestTablesOfDatabasesAndFrames(t *testing.T) {
	numbers, names := describeOf(t, tangle("%[1]d %[2]d")), describeOf(t, tangle("%[3]s %[4]s"))
	checkCases(t, "f", spellings(numbers,
		"id,user_id,friend_id\n"+tangle("%[7]d,%[1]d,%[2]d"), "index,p,q\n"+tangle("%[7]d,%[1]d,%[2]d"), "...1,p,q\n"+tangle("%[6]d,%[1]d,%[2]d"),
		tangle("1%[5]d.02.21;%[1]d;%[2]d"), tangle("1%[5]d-Feb-2021,%[1]d,%[2]d"), tangle("2021-02-1%[5]d 1%[5]d:30 %[1]d %[2]d"),
		tangle("%[5]d.5 %[1]d %[2]d"), tangle("%[1]d %[5]d.5 %[2]d"),
		" src | dst\n-----+-----\n"+tangle(" %[1]d | %[2]d")+"(150 rows)\n", "src dst\n"+tangle("%[1]d %[2]d")+"\n(150 rows affected)\n",
		"+-----+-----+\n| src | dst |\n+-----+-----+\n"+tangle("| %[1]d | %[2]d |")+"+-----+-----+\n", "```\n"+tangle("%[1]d,%[2]d")+"```\n",
		tangle("%[1]d,%[2]d")+tangle("%[2]d.0,%[1]d.0"),
	))
	checkCases(t, "f", spellings(names, "id,member,buddy\n"+tangle("k%[7]x,%[3]s,%[4]s"), "from\tto\n"+tangle("%[7]d\t%[3]s\t%[4]s"), "column_0,column_1\n"+tangle("%[3]s,%[4]s")))
	checkCases(t, "f", spellings(describeOf(t, tangle("%[1]d %[2]d %[5]d")),
		"column_0,column_1,column_2\n"+tangle("%[1]d,%[2]d,%[5]d"), "_c0,_c1,_c2\n"+tangle("%[1]d,%[2]d,%[5]d"), "p,weight,q\n"+tangle("%[1]d,%[5]d,%[2]d"),
	))
	checkCases(t, "f", []fileCase{
		{text: "id,parent_id,name\n1,0,al\n2,1,bo\n3,1,cy\n", want: "0-1 1-2 1-3"},
		{text: "year,country,value\n2020,fr,3\n2021,fr,4\n", want: "fr-2020:3 fr-2021:4"},
		{text: "704.1 704.2 3\n704.3 704.4 4\n", want: "704.1-704.2:3 704.3-704.4:4"},
		{text: "id,7,3,9\n7,0,1,0\n3,1,0,1\n9,0,1,0\n", want: "3-7 3-9"},
		{text: "7 3 9\n7 0 1 0\n3 1 0 1\n9 0 1 0\n", want: "3-7 3-9"},
		{text: "tie_id,asker,asked_of\n" + tangle("%[7]d,%[1]d,%[2]d"), want: "!--source 2 --target 3"},
		{text: "from,to,weight\na,b,1\nb,c,2\nTotal,Total,3\n", want: "!line 4: the row \"Total\" may hold totals"},
		{text: "from,to,weight\n" + tangle("%[1]d,%[2]d,%[6]d kg"), want: "!line 2: column \"weight\" holds amounts"},
	})
	wantNote(t, "a,b,3,93\nb,c,4,5\n", Options{}, "Ignored column 4", true)
}

// In a large graph the first rows share no names, so only all rows show the ends.
func TestNamedEndsFarApart(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "n%d,kind%d,n%d\n", i, i%7, (i+500)%1000)
	}
	checkCases(t, "f", spellings("!or --source 1 --target 3", text.String()))
}

func TestListsOfNeighboursAreNoEdges(t *testing.T) {
	const want = "Bo-Cy Bo-Di Bo-Al A Cy-Di Cy-Al A"
	for _, text := range []string{
		"name,friend1,friend2\nAl A,Bo,Cy\nBo,Cy,Di\nCy,Di,\n", "name,friends\nAl A,\"Bo, Cy\"\nBo,\"Cy, Di\"\nCy,Di\n", "name,friends\nAl A,Bo;Cy\nBo,Cy;Di\nCy,Di\n",
	} {
		checkCases(t, "f", []fileCase{{text: text, want: "!--format adjacency"}, {text, want, Options{Format: "adjacency", Header: yes, Delimiter: "comma"}}})
	}
	checkCases(t, "f", []fileCase{
		{text: "id,pick1,pick2,pick3\n1,2,3,4\n2,3,4,5\n3,1,5,6\n", want: "!--format adjacency"},
		{text: "a: b\nb: c\n", want: "!--format adjacency"},
		{"a: b\nb: c\n", "a-b b-c", Options{Format: "adjacency"}},
	})
}

func TestHubWithOutcomesIsNoMatrix(t *testing.T) {
	var text strings.Builder
	for i := range 20 {
		fmt.Fprintln(&text, i+2, 1, i%2)
	}
	if g, _ := mustRead(t, text.String(), Options{}); g.EdgeCount() != 20 {
		t.Errorf("got %s", describe(g))
	}
}
