package read

import (
	"fmt"
	"strings"
	"testing"
)

// band writes the sorted edges from each of 60 nodes to the next three. A row's format takes its ends.
func band(first int, format string) string {
	var text strings.Builder
	for i := first; i < first+60; i++ {
		for step := 1; step <= 3; step++ {
			fmt.Fprintf(&text, format+"\n", i, i+step)
		}
	}
	return text.String()
}

func TestListsThatStartWithZeroAndOne(t *testing.T) {
	var path, star, asTheyCome strings.Builder
	for i := range 80 {
		fmt.Fprintf(&path, "%d,%d\n", i, i+1)
		fmt.Fprintf(&star, "%d,%d\n", min(i, 1), i+1)
		fmt.Fprintf(&asTheyCome, "%d,%d\n", 2*i, 2*i+1)
	}
	for _, text := range []string{band(0, "%d,%d"), band(0, "%d,%d,2"), band(0, "%d\t%d"), path.String(), star.String(), asTheyCome.String(), "0,1\n1,2\n2,0\n"} {
		g, _ := mustRead(t, text, Options{})
		if g.EdgeCount() != strings.Count(text, "\n") {
			t.Errorf("%.20q gave %d edges", text, g.EdgeCount())
		}
		wantNote(t, text, Options{}, "nothing in the file tells which it is (--header yes)", true)
	}
	for _, text := range []string{band(0, "%d %d"), band(0, "%d,%d,7"), "# ties\n" + band(0, "%d,%d")} {
		wantNote(t, text, Options{}, "pandas", false)
	}
	wantNote(t, band(0, "%d,%d"), Options{Header: no}, "pandas", false)
}

func TestColumnNumbersAreTheOddRowOut(t *testing.T) {
	checkCases(t, "f", spellings("0-1 0-2 1-2", "0,1\n0,1\n0,2\n1,2\n", "0;1\n1;2\n0;1\n0;2\n"))
	checkCases(t, "f", spellings(describeOf(t, band(0, "%d %d 5")), "0,1,2\n"+band(0, "%d,%d,5")))
	_, withoutFirst, _ := strings.Cut(band(0, "%d,%d,5"), "\n")
	_, bothWays, _ := strings.Cut(band(0, "%d,%d\n%[2]d,%[1]d"), "1,0\n")
	checkCases(t, "f", spellings("!may be a header or an edge; choose with --header",
		"0,1\n"+band(1, "%d,%d"), "0\t1\n"+tangle("%[1]d\t%[2]d")+"0\t2\n0\t2\n0\t3\n", "0,1,2\n"+withoutFirst, "0,1\n"+bothWays,
	))
}

func TestFirstRowOfSmallTable(t *testing.T) {
	const names = "al,bo\nbo,cy\ncy,di\ndi,al\nal,cy\nbo,di\ndi,ed\n"
	checkCases(t, "f", []fileCase{
		{text: "Van,Naar\n" + names, want: "!may be a header or an edge"},
		{text: "from,to\nWho asked?,Who was asked?\n" + tangle("%[3]s,%[4]s"), want: "!may be a remark"},
		{text: tangle("%[3]s,%[4]s") + "\nSource: survey, 2020\n", want: "!may be a remark"},
		{text: "7 9\n" + ring(7, "%d %d\n") + "1 3\n2 5\n", want: "!may be the graph's size"},
		{text: "7 7 7\n" + ring(7, "%d %d 2\n"), want: "!may be the graph's size"},
	})
	wantNote(t, "Van,Naar\nfi,gus\n"+names, Options{}, "though it touches no other", true)
}
