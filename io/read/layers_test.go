package read

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// layered lists each edge with its layer and window.
func layered(text string, options Options) string {
	g, _, err := From(context.Background(), strings.NewReader(text), "in", options)
	if err != nil {
		return err.Error()
	}
	var edges []string
	for edge, e := range g.Edges() {
		spelt := g.Name(int(e.From)) + map[bool]string{false: "-", true: ">"}[g.Directed()] + g.Name(int(e.To))
		if c := g.Layers(); c != nil {
			spelt += ":" + c.Levels[int(c.Numbers[edge])]
		}
		if c := g.Windows(); c != nil {
			spelt += fmt.Sprint("@", c.Numbers[edge])
		}
		edges = append(edges, spelt)
	}
	return strings.Join(edges, " ") + "."
}

func TestLayersAndWindows(t *testing.T) {
	const layers, times = "source,target,layer\n", "source,target,when\n"
	find, by := Options{FindLayer: true}, func(window string) Options { return Options{Time: "when", Window: window} }
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{layers + "a,b,y\na,b,x\nb,c,x\na,b,x\n", find, "a-b:x a-b:y b-c:x."},
		{layers + "a,b,y\na,b,x\n", Options{}, "a-b."},
		{layers + "a,b,y\na,b,x\n", Options{FindLayer: true, Layer: "none"}, "a-b."},
		{layers + "a,b,x\nb,c,x\n", find, "a-b b-c."},
		{layers + "a,b,x\nb,a,y\n", find, "a-b:x a-b:y."},
		{layers + "a,b,x\nb,a,x\nb,c,y\nc,b,y\n", find, "a-b:x b-c:y."},
		{layers + "a,b,x\nb,a,x\nb,c,y\n", find, "a>b:x b>a:x b>c:y."},
		{layers + "a,b,x\na,b,x\na,b,y\n", Options{FindLayer: true, Repeats: "keep"}, "a-b:x a-b:x a-b:y."},
		{layers + "a,b,x\nb,c,\n", find, "line 3: the edge has no layer"},
		{"source,target,layer,weight\na,b,x,1\nb,c,y,2\n", Options{FindLayer: true, Weight: "weight"}, "a-b:x b-c:y."},
		{"source,target,layer,weight\na,b,x,1.5\na,b,y,2\na,b,x,2\n", find, `line 4: the pair "a", "b" is on line 2 too`},
		{layers + "a,b,1\nb,c,2\n", Options{FindLayer: true, Weight: "layer"}, "a-b b-c."},
		{times + "a,b,03.04.2024\nb,c,05.04.2024\n", by("1d"), "may have its day or its month first"},
		{"1 a b 7\n2 a b 8\n", Options{Layer: "1", Source: "2", Target: "3"}, "a-b:1 a-b:2."},
		{`graph { a -- b [layer=x]; a -- b [layer=y] }`, find, "a-b:x a-b:y."},
		{"*Vertices 2\n*Edges\n1 2\n", Options{Layer: "kind"}, "no columns for --layer"},
		{"source,target,layer,when\na,b,x,1\na,b,x,2\na,b,y,2\n", Options{FindLayer: true, Time: "when", Window: "1"}, "a-b:x@0 a-b:x@1 a-b:y@1."},
		{times + "a,b,1995\nb,c,2001\nc,d,2020\n", by("10"), "a-b@0 b-c@1 c-d@3."},
		{times + "a,b,0.1\nb,c,0.3\n", by("0.1"), "a-b@0 b-c@2."},
		{times + "a,b,1\nb,c,2\n", by(""), "a-b@0 b-c@1."},
		{times + "a,b,1700000000000\nb,c,1700007200000\n", by("1h"), "a-b@0 b-c@2."},
		{times + "a,b,2024-01-31 23:50\nb,c,2024-02-01T00:10:00Z\n", by("1d"), "a-b@0 b-c@1."},
		{times + "a,b,20231231\nb,c,20240301\n", by("1mo"), "a-b@0 b-c@3."},
		{times + "a,b,03/04/2024\nb,c,13/04/2024\n", by("1d"), "a-b@0 b-c@10."},
		{times + "a,b,03/04/2024\nb,c,03/14/2024\n", by("1d"), "a-b@0 b-c@10."},
		{times + "a,b,03/04/2024\nb,c,05/04/2024\n", by("1d"), "line 2: \"03/04/2024\" in column \"when\" may have its day or its month first"},
		{times + "a,b,13/04/2024\nb,c,04/13/2024\n", by("1d"), "another order"},
		{times + "a,b,2024-01-01\nb,c,2024-02-30\n", by("1d"), "line 3: \"2024-02-30\" in column \"when\" is neither"},
		{times + "a,b,1\nb,c,NA\nc,d,2\n", by("1"), "line 3: the edge has no time"},
		{times + "a,b,2024-01-01\nb,c,2024-02-01\n", by("7"), "needs a unit"},
		{times + "a,b,1\nb,c,2\n", by("1h"), "in one window"},
		{times + "a,b,1\nb,c,1e300\n", by("1"), "too short"},
		{times + "a,b,1\nb,c,2\n", by("soon"), "is not a span"},
	} {
		if got := layered(c.text, c.options); got != c.want && (strings.HasSuffix(c.want, ".") || !strings.Contains(got, c.want)) {
			t.Errorf("%q with %+v: got %s, want %s", c.text, c.options, got, c.want)
		}
	}
}

func TestDatesAsPeopleWriteThem(t *testing.T) {
	moment, j := time.Date(2021, time.September, 23, 15, 4, 0, 0, time.UTC), &job{}
	for _, layout := range []string{
		time.RFC3339, time.RFC1123, time.RFC1123Z, time.RFC822, time.RFC850, time.ANSIC, time.UnixDate, time.RubyDate, time.DateTime,
		"2006/1/2 15:04", "1/2/2006 3:04 PM", "2/1/06 15:04", "02.01.2006 15:04:05", "January 2, 2006 at 3:04pm", "2rd Jan 2006, 15:04", "2006-01-02 15:04:05.000-07",
	} {
		at := moment
		if strings.Contains(layout, "07") {
			at = moment.In(time.FixedZone("", -5*3600))
		}
		if got, _, err := j.parseDates([]string{at.Format(layout)}); err != nil || got[0] != float64(moment.Unix()) {
			t.Errorf("%s: got %v, %v", at.Format(layout), got, err)
		}
	}
	j.account.Format = xlsxFormat
	if got, _, err := j.parseDates([]string{timeMark + "44462.62777777778"}); err != nil || got[0] != float64(moment.Unix()) {
		t.Errorf("a workbook's date is %v", got)
	}
}

func FuzzTimes(f *testing.F) {
	f.Add("2024-01-31 14:30", "3 Feb 24", "1d")
	f.Add("1", "1e9", "")
	f.Add("-1e308", "1e308", "")
	f.Add("time 1e300", "time 5", "1mo")
	f.Fuzz(func(t *testing.T, first, second, window string) {
		text := fmt.Sprintf("source,target,when\na,b,%q\nb,c,%q\n", first, second)
		g, _, err := From(t.Context(), strings.NewReader(text), "in", Options{Time: "when", Window: window})
		if err == nil && (slices.Min(g.Windows().Numbers) != 0 || slices.Max(g.Windows().Numbers) == 0) {
			t.Errorf("the windows are %v", g.Windows().Numbers)
		}
	})
}

func TestWorkbookWithDatesFirst(t *testing.T) {
	book := excelize.NewFile()
	day := func(n int) time.Time { return time.Date(2021, 3, n, 0, 0, 0, 0, time.UTC) }
	for i, cells := range [][]any{{"when", "who", "whom"}, {day(1), "al", "bo"}, {day(3), "bo", "cy"}} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &cells); err != nil {
			t.Fatal(err)
		}
	}
	data, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	checkCases(t, "f", []fileCase{
		{text: data.String(), want: "al-bo bo-cy"},
		{data.String(), "al-bo:0 bo-cy:2", Options{Time: "when", Window: "1d"}},
		{"from,to,day\na,b,44256\nb,c,44258\n", "!pass --window without a unit", Options{Time: "day", Window: "1d"}},
	})
}
