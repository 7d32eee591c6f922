package read

import (
	"bufio"
	"bytes"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sniffSize is how much text is searched for a format's signature.
const sniffSize = 16 << 10

const (
	edgeListFormat  = "edgelist"
	matrixFormat    = "matrix"
	xlsxFormat      = "xlsx"
	parquetFormat   = "parquet"
	graphToolFormat = "gt"
)

// textFormat is a way of writing a graph that is not a plain table.
type textFormat struct {
	name string
	// signed reports whether text starts as the format does. Where it is nil or says no, the extensions decide.
	signed     func(head []byte) bool
	extensions []string
	read       func(*job, *bufio.Reader) (*listing, error)
}

// How the formats start, below any comments. Pajek's first section may stand below a title too.
var (
	mtxStart    = regexp.MustCompile(`(?i)^[% \n]*MatrixMarket`)
	konectStart = regexp.MustCompile(`^%[ \t]*(sym|asym|bip)(?:[ \t]+(\S*)|\n|$)`)
	pajekStart  = regexp.MustCompile(`(?i)^(?:\s*[%#].*\n)*(?:\s*\S.*\n){0,11}\s*\*(?:vertices|network|edges|arcs|links)(?:\s|$)`)
	gmlStart    = regexp.MustCompile(`(?i)^(?:\s*(?:#|creator|version).*\n)*\s*graph\s*\[`)
	dotStart    = regexp.MustCompile(`(?i)^(?:\s|(?:#|//).*\n|/\*(?s:.*?)\*/)*(?:strict\s+)?(?:di)?graph\s*(?:"[^{]*|[^\s{]*\s*)\{`)
	dlStart     = regexp.MustCompile(`(?i)^\s*dl[\s,]+(n[rcm]?[\s=]+\d|format\b|labels\b)`)
)

func textFormats() []textFormat {
	return []textFormat{
		{"graphml", hasRoot("graphml"), []string{".graphml"}, (*job).readGraphML},
		{"gexf", hasRoot("gexf"), []string{".gexf"}, (*job).readGEXF},
		{"mtx", mtxStart.Match, []string{".mtx"}, (*job).readMatrixMarket},
		{"konect", konectStart.Match, nil, (*job).readKONECT},
		{"pajek", pajekStart.Match, nil, (*job).readPajek},
		{"gml", gmlStart.Match, []string{".gml"}, (*job).readGML},
		{"dot", dotStart.Match, []string{".dot", ".gv"}, (*job).readDOT},
		{"dl", dlStart.Match, nil, (*job).readDL},
		{"metis", nil, []string{".graph", ".metis"}, (*job).readMETIS},
		{"sif", nil, []string{".sif"}, (*job).readSIF},
		{"adjacency", isMultilineAdjacency, []string{".adjlist"}, (*job).readAdjacencyList},
		{"lgl", nil, []string{".lgl"}, (*job).readLGL},
	}
}

// Formats returns the names that Options.Format accepts. "csv" and "tsv" stand
// for any delimited text, be it an edge list or a matrix.
func Formats() []string {
	names := []string{edgeListFormat, matrixFormat, "csv", "tsv", xlsxFormat, parquetFormat, graphToolFormat}
	for _, f := range textFormats() {
		names = append(names, f.name)
	}
	return names
}

// readListing reads the input in whichever format it has.
func (j *job) readListing(in *input) (l *listing, err error) {
	if in.startsWith(exactSignature) {
		return j.readExact(in)
	}
	if j.Format == graphToolFormat || in.startsWith(graphToolSignature) {
		j.setFormat(graphToolFormat)
		return j.readGraphTool(in.Reader)
	}
	err = j.withText(in, func(text *bufio.Reader) error {
		if f, ok := j.findFormat(text); ok {
			j.setFormat(f.name)
			l, err = f.read(j, text)
			return err
		}
		if j.Format == "" && j.extension == ".tgf" {
			return notRead("TGF", saveGraph)
		}
		t, err := j.openTable(text, nil)
		if err != nil {
			return err
		}
		if isMatrix, rowNames := j.findMatrix(t); isMatrix {
			l, err = j.readMatrix(t, rowNames)
		} else {
			if t.startsWithColumnNumbers() {
				t.takeHeader()
			}
			j.mayBeMatrix = j.Format+j.Source+j.Target == "" && t.hasMatrixShape()
			l, err = j.readEdgeTable(t, in.size, false)
		}
		if err == nil && j.account.Format == parquetFormat {
			l.decimalPoint = true
		}
		return err
	})
	return l, err
}

func (j *job) setFormat(name string) {
	j.account.Format = name
	j.note("Read the file as %s (--format).", name)
}

func (j *job) findFormat(text *bufio.Reader) (textFormat, bool) {
	if j.account.Format != edgeListFormat {
		return textFormat{}, false
	}
	head, _ := text.Peek(sniffSize)
	formats := textFormats()
	i := slices.IndexFunc(formats, func(f textFormat) bool {
		return f.name == j.Format || j.Format == "" && f.signed != nil && f.signed(head)
	})
	if i < 0 && j.Format == "" {
		i = slices.IndexFunc(formats, func(f textFormat) bool { return slices.Contains(f.extensions, j.extension) })
	}
	return formats[max(i, 0)], i >= 0
}

func extension(name string) string {
	name = strings.ToLower(name)
	if packed := filepath.Ext(name); isAmong(packed, " .gz .zst .zstd .bz2 .xz ") {
		name = strings.TrimSuffix(name, packed)
	}
	return filepath.Ext(name)
}

func (j *job) withTable(in *input, isName func(string) bool, use func(*table) error) error {
	return j.withText(in, func(text *bufio.Reader) error {
		t, err := j.openTable(text, isName)
		if err != nil {
			return err
		}
		return use(t)
	})
}

// withText passes on the input as text. A sheet or a Parquet file is spelled out as a delimited table.
func (j *job) withText(in *input, use func(*bufio.Reader) error) error {
	var open func(*io.SectionReader) (*rowText, error)
	switch {
	case j.Format == xlsxFormat || in.startsWith(zipSignature):
		j.account.Format, open = xlsxFormat, j.openSheet
	case j.Format == parquetFormat || in.startsWith("PAR1\x15"):
		j.account.Format, open = parquetFormat, j.openParquet
	default:
		if err := refuseOtherBinary(in.head(512)); err != nil {
			return err
		}
		j.account.Format = edgeListFormat
		text, err := j.decode(in)
		if err != nil {
			return err
		}
		return use(text)
	}
	whole, err := in.whole()
	if err != nil {
		return err
	}
	rows, err := open(whole)
	if err != nil {
		return err
	}
	defer rows.close()
	j.Delimiter = "comma"
	return use(bufio.NewReader(&textReader{source: rows, runner: j.runner}))
}

// rowText spells rows of cells as CSV.
type rowText struct {
	next    func() ([]string, error)
	close   func()
	pending bytes.Buffer
}

func (r *rowText) Read(p []byte) (int, error) {
	if r.pending.Len() == 0 {
		cells, err := r.next()
		if err != nil {
			return 0, err
		}
		if len(cells) == 1 && strings.HasPrefix(cells[0], "# ") && !strings.ContainsAny(cells[0], "\r\n") {
			r.pending.WriteString(cells[0]) // a comment
			cells = nil
		}
		for _, cell := range cells {
			r.pending.WriteByte('"')
			r.pending.WriteString(strings.ReplaceAll(cell, `"`, `""`))
			r.pending.WriteString(` ",`) // the space keeps a last quote or backslash from passing for an escape
		}
		r.pending.WriteByte('\n')
	}
	return r.pending.Read(p)
}

// parseCounts reads numbers that a header or an index may be, and reports whether all are such.
func parseCounts(words [][]byte, into ...*int) bool {
	if len(words) < len(into) {
		return false
	}
	for i, n := range into {
		x, err := strconv.ParseUint(string(words[i]), 10, strconv.IntSize-2)
		if *n = int(x); err != nil {
			return false
		}
	}
	return true
}

const maxCount = int(^uint(0) >> 2)
