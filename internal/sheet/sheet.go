// Package sheet writes CSV tables quickly, and in such a way that a spreadsheet
// never takes a user's text for a formula.
//
// Text that starts with =, +, -, @, a tab or a carriage return, and is not a
// plain number, gets an apostrophe in front. So does such text that already has
// apostrophes in front, which lets [Original] undo the rule exactly.
package sheet

import (
	"context"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/netfit/netfit/internal/parallel"
)

// Guard returns text as it should stand in a cell.
func Guard(text string) string {
	if formulaLike(text) {
		return "'" + text
	}
	return text
}

// Original returns the text from which [Guard] made a cell.
func Original(cell string) string {
	if strings.HasPrefix(cell, "'") && formulaLike(cell) {
		return cell[1:]
	}
	return cell
}

func formulaLike(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case '\'':
		case '=', '@', '\t', '\r':
			return true
		case '+', '-':
			return !isDecimal(text[i+1:])
		default:
			return false
		}
	}
	return false
}

func isDecimal(text string) bool {
	digits := strings.Replace(text, ".", "", 1)
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// AppendText appends guarded text, in quotes if it needs them.
func AppendText(row []byte, text string) []byte {
	text = Guard(text)
	if !needsQuotes(text) {
		return append(row, text...)
	}
	row = append(row, '"')
	row = append(row, strings.ReplaceAll(text, `"`, `""`)...)
	return append(row, '"')
}

// needsQuotes covers the separators of other locales too, and what readers take for a comment.
func needsQuotes(text string) bool {
	for i := range len(text) {
		switch text[i] {
		case ',', ';', '\t', '"', '\r', '\n':
			return true
		}
	}
	return text != "" && (text[0] == '#' || text[0] == '%' || text[0] == ' ')
}

// AppendInt appends a whole number.
func AppendInt[T ~int | ~int32 | ~uint16](row []byte, n T) []byte {
	return strconv.AppendInt(row, int64(n), 10)
}

// AppendNumber appends a number to the given count of significant digits, or nothing for NaN.
func AppendNumber(row []byte, x float64, digits int) []byte {
	switch {
	case math.IsNaN(x):
		return row
	case x == 0:
		return append(row, '0')
	case x == 1:
		return append(row, '1')
	}
	return strconv.AppendFloat(row, x, 'g', digits, 64)
}

// Table describes rows that can be formatted in any order.
type Table struct {
	// Header is the first line, without its line end; "" leaves it out.
	Header string
	Rows   int
	// AppendRow appends one row without its line end. It is called concurrently.
	AppendRow func(row []byte, i int) []byte
}

const (
	rowsPerChunk    = 2048
	chunksPerWorker = 4
)

// Write formats the table on the pool, which may be nil, and writes it in order.
func (t Table) Write(ctx context.Context, w io.Writer, pool *parallel.Pool) error {
	if t.Header != "" {
		if _, err := io.WriteString(w, t.Header+"\n"); err != nil {
			return err
		}
	}
	chunks := make([][]byte, chunksPerWorker*pool.Workers())
	for first := 0; first < t.Rows; first += len(chunks) * rowsPerChunk {
		if err := ctx.Err(); err != nil {
			return err
		}
		rows := min(t.Rows-first, len(chunks)*rowsPerChunk)
		pool.Chunks(rows, rowsPerChunk, func(_, from, to int) {
			chunks[from/rowsPerChunk] = t.format(chunks[from/rowsPerChunk], first+from, first+to)
		})
		for _, chunk := range chunks[:(rows+rowsPerChunk-1)/rowsPerChunk] {
			if _, err := w.Write(chunk); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t Table) format(chunk []byte, from, to int) []byte {
	const usualRowBytes = 48
	if chunk == nil {
		chunk = make([]byte, 0, (to-from)*usualRowBytes)
	}
	chunk = chunk[:0]
	for i := from; i < to; i++ {
		chunk = append(t.AppendRow(chunk, i), '\n')
	}
	return chunk
}

// IsMissing reports whether a cell is one of the usual ways to write that there is no value.
func IsMissing[T string | []byte](cell T) bool {
	switch string(cell) {
	case "", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "None", `\N`, "?":
		return true
	}
	return false
}
