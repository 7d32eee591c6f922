package read

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/netfit/netfit/graph"
)

// describe spells a graph: its edges as a-b or a>b with their columns, then its
// isolated nodes. Nodes on the second side end in a prime.
func describe(g *graph.Graph) string {
	name := func(node int32) string { return g.Name(int(node)) + strings.Repeat("'", g.Side(int(node))) }
	list, joint := g.EdgeList(), "-"
	if g.Directed() {
		joint = ">"
	}
	var parts []string
	for i, e := range list.Edges {
		part := name(e.From) + joint + name(e.To)
		for _, c := range columnsOf(&list) {
			if x := c.Numbers[i]; c.Levels != nil && x >= 0 {
				part += ":" + c.Levels[int(x)]
			} else {
				part += fmt.Sprint(":", x)
			}
		}
		parts = append(parts, part)
	}
	for node := range g.NodeCount() {
		if g.Degree(node) == 0 {
			parts = append(parts, name(int32(node)))
		}
	}
	return strings.Join(parts, " ")
}

// fileCase is a file with its graph as describe spells it or, after "!", a part of its error.
type fileCase struct {
	text, want string
	options    Options
}

func checkCases(t *testing.T, name string, cases []fileCase) {
	t.Helper()
	for _, c := range cases {
		g, _, err := From(t.Context(), strings.NewReader(c.text), name, c.options)
		fragment, fails := strings.CutPrefix(c.want, "!")
		switch {
		case err == nil && describe(g) != c.want:
			t.Errorf("%.300q\n got %.300s\nwant %.300s", c.text, describe(g), c.want)
		case err != nil && (!fails || !strings.Contains(err.Error(), fragment)):
			t.Errorf("%.300q\n got %v\nwant %.300s", c.text, err, c.want)
		case err != nil && (!strings.HasPrefix(err.Error(), name+": ") || strings.Contains(err.Error(), "\n")):
			t.Errorf("%q is not one line that starts with the file", err)
		}
	}
}

// spellings makes cases of files that all mean one graph.
func spellings(want string, texts ...string) (cases []fileCase) {
	for _, text := range texts {
		cases = append(cases, fileCase{text: text, want: want})
	}
	return cases
}

// ring returns n rows, each from a format that takes a node and the next.
func ring(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i, (i+1)%n)
	}
	return b.String()
}

func mustRead(tb testing.TB, text string, options Options) (*graph.Graph, *Account) {
	tb.Helper()
	g, account, err := From(tb.Context(), strings.NewReader(text), "f", options)
	if err != nil {
		tb.Fatal(err)
	}
	return g, account
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "nodes.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEncodings(t *testing.T) {
	checkCases(t, "f", []fileCase{
		{text: "\ufeffé,b\n", want: "b-é"},
		{text: "\xff\xfe\xe9\x00,\x00b\x00\r\x00\n\x00", want: "b-é"},
		{text: "\xfe\xff\x00\xe9\x00,\x00b", want: "b-é"},
		{"\xe9,b\n", "b-é", Options{Encoding: "latin-1"}},
		{"\x82,b\n", "b-é", Options{Encoding: "IBM850"}},
		{"\ufeffé,b\n", "b-é", Options{Encoding: "cp1252"}},
		{text: "a,b\r\nb,c\r\xe9,b\n", want: "!line 3: these bytes are not text in the encoding expected; name the file's with --encoding"},
		{text: "a,b\nb,\xc3", want: "!line 2: these bytes"},
		{text: "a\x00,\x00b\x00", want: "!line 1: these bytes"},
		{"a,b\n\x81\x20,c\n", "!line 2: these bytes", Options{Encoding: "shift_jis"}},
		{text: ring(30000, "%d é%d\r\n") + "\xff 1\n", want: "!line 30001: these bytes"},
	})
}

func TestSlowSourceGivesTheSameGraph(t *testing.T) {
	text := "é😀,b\r\nb,€\r\n\r\n€,c\rc,d"
	g, _, err := From(t.Context(), iotest.OneByteReader(strings.NewReader(text)), "f", Options{})
	if want, _ := mustRead(t, text, Options{}); err != nil || describe(g) != describe(want) || g.EdgeCount() != 4 {
		t.Errorf("got %v", err)
	}
}

func TestCutCompressionIsAnError(t *testing.T) {
	for _, pack := range []func([]byte) []byte{gzipped, zstdPacked} {
		data := pack([]byte(ring(50000, "%d %d\n")))
		for _, size := range []int{12, len(data) / 2, len(data) - 1} {
			checkCases(t, "f", []fileCase{{text: string(data[:size]), want: "!damaged"}})
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	copy(p, bytes.Repeat([]byte{byte(e)}, len(p)))
	return len(p), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for start, filler := range map[string]endless{"": 'a', "graph [ x \"": 'a', "<graphml><!--": 'a', "<graphml>": 'a'} {
		_, _, err := From(t.Context(), io.MultiReader(strings.NewReader(start), filler), "f", Options{})
		if err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
			t.Errorf("%q gave %v", start, err)
		}
	}
}

type cancelling struct{ cancel func() }

func (c cancelling) Read([]byte) (int, error) {
	c.cancel()
	return 0, io.EOF
}

func TestReadingEndsWithItsContext(t *testing.T) {
	for _, start := range []string{ring(50000, "%d %d\n"), "*Vertices 3\n", "<gexf>"} {
		ctx, cancel := context.WithCancel(t.Context())
		source := io.MultiReader(strings.NewReader(start), cancelling{cancel}, endless('\n'))
		if _, _, err := From(ctx, source, "f", Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMissingFile(t *testing.T) {
	_, _, err := File(t.Context(), "absent.csv", Options{})
	if !errors.Is(err, os.ErrNotExist) || strings.Count(err.Error(), "absent.csv") != 1 {
		t.Errorf("got %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for _, options := range []Options{{Directed: true, Undirected: true}, {Format: "png"}, {Encoding: "morse"}, {Repeats: "all"}} {
		if options.Validate() == nil {
			t.Errorf("%+v passed", options)
		}
	}
}

func TestAccountNamesTheFlags(t *testing.T) {
	_, account := mustRead(t, "Source;Target;Weight\na;b;1,5\na;b;1,5\n", Options{})
	for _, flag := range []string{"--delimiter", "--header", "--source", "--decimal", "--weight", "--directed", "--repeats"} {
		if !slices.ContainsFunc(account.Notes, func(note string) bool { return strings.Contains(note, flag) }) {
			t.Errorf("no note names %s: %q", flag, account.Notes)
		}
	}
}
