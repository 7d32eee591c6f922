package read

import (
	"bytes"
	"regexp"
)

// dialect says how lines are cut into cells.
type dialect struct {
	// delimiter is a space for any run of spaces and tabs, or a line end for a single column.
	delimiter byte
	// terminated says that a semicolon ends each line.
	terminated bool
	// comments is yes, no, or empty where a line like "#a,b" may be either.
	comments string
}

type lineKind uint8

const (
	dataLine lineKind = iota
	blankLine
	commentLine
	markedLine // starts with a comment mark and goes straight on, as a hashtag does
)

// scanner cuts a block into rows.
type scanner struct {
	dialect
	rest block
	// The current row.
	line  int
	kind  lineKind
	cells [][]byte
	// span counts the cells with the empty ones at the end, which cells leaves out.
	span int
}

var rowCount = regexp.MustCompile(`^\(\d+ rows?( affected)?\)\s*$`)

// classify tells data from comments by the start of some text, which has a line end.
func (d *dialect) classify(text []byte) lineKind {
	text = text[skipBlanks(text, 0, 0):]
	switch mark := text[0]; {
	case mark == '\n':
		return blankLine
	case mark == '/' && text[1] == '/':
		if text[2] == ' ' && d.comments != no {
			return commentLine
		}
	case mark == '(' && rowCount.Match(text[:bytes.IndexByte(text, '\n')]), bytes.HasPrefix(text, []byte("+---")):
		return commentLine // of a database's client
	case mark == '#' || mark == '%':
		next := text[1]
		switch {
		case next == ' ' && d.delimiter != ' ' || next == '\n':
			return commentLine
		case d.comments == no:
			return dataLine
		case d.comments == yes || next == ' ' || next == mark || next == '\t' && d.delimiter != '\t':
			return commentLine
		}
		return markedLine
	}
	return dataLine
}

// next moves to the next row, blank ones and comments included. It reports
// false at the end of the block, or before a row whose quotes the block does not close.
func (s *scanner) next() bool {
	text := s.rest.text
	if len(text) == 0 {
		return false
	}
	s.line, s.kind, s.cells = s.rest.line, dataLine, s.cells[:0]
	if text[0] < '0' {
		s.kind = s.classify(text)
	}
	end, lines := 0, 1
	if s.kind != dataLine {
		end = bytes.IndexByte(text, '\n')
		text = text[:end+1] // a quote in what may be a comment must not swallow further lines
	}
	if s.kind == dataLine || s.kind == markedLine {
		last, breaks, closed := s.split(text)
		if !closed && s.kind == dataLine {
			return false
		}
		end, lines = max(end, last), 1+breaks
	}
	if s.span = len(s.cells); s.delimiter == ' ' {
		s.span = 0
	}
	for len(s.cells) > 0 && len(s.cells[len(s.cells)-1]) == 0 {
		s.cells = s.cells[:len(s.cells)-1]
	}
	if len(s.cells) == 0 && s.kind == dataLine {
		s.kind = blankLine
	} else if len(s.cells) == 1 && bytes.HasPrefix(s.cells[0], []byte("```")) {
		s.kind = commentLine // a Markdown fence
	}
	s.rest = block{s.rest.text[end+1:], s.line + lines}
	return true
}

// split collects one row's cells. It returns the place of the row's line end and the line breaks inside its quotes.
func (s *scanner) split(text []byte) (end, breaks int, closed bool) {
	for at := 0; ; at = end + 1 {
		at = skipBlanks(text, at, s.delimiter)
		var cell []byte
		switch first := text[at]; {
		case first == '"':
			if cell, end = s.quoted(text, at); end < 0 {
				return 0, 0, false
			}
			breaks += countLines(text[at:end])
		case first == '{' && len(s.cells) >= 2 && isDictionary(text[at:]):
			end = at + bytes.IndexByte(text[at:], '\n')
			cell = text[at:end]
		case first == '#' && len(s.cells) >= 2 && s.delimiter == ' ' && s.comments != no:
			end = at + bytes.IndexByte(text[at:], '\n')
		default:
			cell, end = s.plain(text, at)
		}
		if len(s.cells) <= MaxColumns {
			s.cells = append(s.cells, trim(cell))
		}
		if text[end] == '\n' {
			return end, breaks, true
		}
	}
}

func (d *dialect) ends(c byte) bool {
	return c == d.delimiter || c == '\n' || c == '\t' && d.delimiter == ' '
}

func (d *dialect) plain(text []byte, at int) (cell []byte, end int) {
	for end = at; !d.ends(text[end]); {
		end++
	}
	cell = text[at:end]
	if d.terminated && text[end] == '\n' {
		cell = bytes.TrimSuffix(trim(cell), []byte(";"))
	}
	return cell, end
}

// endAfter returns where a cell ends if nothing more stands in it from the given place, or else -1.
func (d *dialect) endAfter(text []byte, at int) int {
	if d.ends(text[at]) {
		return at
	}
	if at = skipBlanks(text, at, d.delimiter); d.terminated && text[at] == ';' {
		at++
	}
	if d.ends(text[at]) {
		return at
	}
	return -1
}

// quoted reads a cell in which a quote is written "" or, by R, \". A cell that
// goes on after its closing quote is taken as written. The end is -1 if there is no closing quote.
func (d *dialect) quoted(text []byte, at int) (cell []byte, end int) {
	var unescaped []byte
	for from := at + 1; ; {
		length := bytes.IndexByte(text[from:], '"')
		if length < 0 {
			return nil, -1
		}
		quote := from + length
		end = d.endAfter(text, quote+1)
		afterSlash := length > 0 && text[quote-1] == '\\'
		if afterSlash && end >= 0 && d.closesLater(text[quote+1:]) {
			end = -1
		}
		switch {
		case end >= 0 && unescaped == nil:
			return text[from:quote], end
		case end >= 0:
			return append(unescaped, text[from:quote]...), end
		case text[quote+1] == '"' && (!afterSlash || d.endAfter(text, quote+2) < 0):
			unescaped, from = append(unescaped, text[from:quote+1]...), quote+2
		case afterSlash:
			unescaped, from = append(append(unescaped, text[from:quote-1]...), '"'), quote+1
		default:
			return d.plain(text, at)
		}
	}
}

// closesLater reports whether the line's next quote stands inside a cell or at its end, and so opens none.
func (d *dialect) closesLater(text []byte) bool {
	at := bytes.IndexAny(text, "\"\n")
	before := bytes.TrimRight(text[:at], " ")
	return text[at] == '"' && len(before) > 0 && !d.ends(text[at-1]) && !d.ends(before[len(before)-1])
}

// skipBlanks passes spaces, and tabs unless they are the delimiter.
func skipBlanks(text []byte, at int, delimiter byte) int {
	for text[at] == ' ' || text[at] == '\t' && delimiter != '\t' {
		at++
	}
	return at
}

// trim drops the spaces around a cell, and the byte-order mark that joining files leaves.
func trim(cell []byte) []byte {
	if n := len(cell); n == 0 || int8(cell[0]) > ' ' && int8(cell[n-1]) > ' ' {
		return cell
	}
	return bytes.TrimSpace(bytes.TrimPrefix(cell, []byte("\ufeff")))
}

// cell returns a cell of the current row, which is empty past the row's end.
func (s *scanner) cell(column int) []byte {
	if column >= len(s.cells) {
		return nil
	}
	return s.cells[column]
}
