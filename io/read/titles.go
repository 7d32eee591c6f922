package read

import (
	"slices"
	"strings"
	"unicode"
)

// titledHeader returns the row among the first whose names are beyond doubt, or -1.
func (t trial) titledHeader() int {
	for i, r := range t.rows[:min(len(t.rows), maxTitleRows)] {
		// "from to" can be a pair of words in the data, and "source" and "target" can stand in a title.
		isData := i > 0 && !r.afterGap && len(t.rows[i-1].cells) == t.width && indexFold(r.cells, "source") < 0 && t.delimiter == ' '
		isTitle := t.delimiter == ' ' && len(r.cells) > t.width
		if !r.marked && isPlainHeader(r.cells) && !isData && !isTitle {
			return i
		}
	}
	return -1
}

// firstRow returns the first row below any comments and titles.
func (t trial) firstRow(header string) int {
	if i := t.titledHeader(); i >= 0 {
		return i
	}
	first, titles := 0, 0
	for ; first < len(t.rows)-1 && titles < maxTitleRows; first++ {
		r := t.rows[first]
		if r.marked {
			if t.mayBeHashtag(r) {
				break
			}
			continue
		}
		if header == no || !t.isTitle(r, t.rows[first+1:]) {
			break
		}
		titles++
	}
	return first
}

// mayBeHashtag reports a marked line above the table that fills a row of names and is no header.
func (t trial) mayBeHashtag(r row) bool {
	last := t.rows[len(t.rows)-1]
	return len(r.cells) == t.width && r.cell(0)[0] == '#' && !hasDigit(last.cell(0)) && findEnds(r.cells) == nil &&
		slices.ContainsFunc(t.rows, func(other row) bool { return !other.marked && slices.Contains(other.cells, r.cell(1)) })
}

func (t trial) isTitle(r row, below []row) bool {
	if t.width < 2 || !strings.ContainsFunc(r.line(), unicode.IsLetter) && hasDigit(r.line()) && !strings.ContainsAny(r.line(), "-/:") {
		return false
	}
	next := below[0]
	aboveHeader := len(next.cells) >= 2 && len(below) > 1 && !next.marked && looksLikeHeader(next, below[1:])
	numbered := isNumber(t.body[len(t.body)-1].cell(0)) && !isNumber(r.cell(0))
	if r.filled() < 2 {
		return next.afterGap || next.marked || next.filled() < 2 || aboveHeader || numbered || strings.ContainsAny(r.line(), " :")
	}
	isProse := func(r row) bool { return strings.Contains(r.line(), ", ") }
	if t.delimiter == ',' && next.afterGap && len(below) >= manyNames && isProse(r) && !slices.ContainsFunc(below, isProse) {
		return true
	}
	if t.delimiter == ' ' && numbered && (len(r.cells) > t.width || len(r.cells) < t.width-1) {
		return true
	}
	hasGaps := r.cell(0) != "" && r.filled() < next.filled() // as the upper row of a header of two has
	return aboveHeader && (numbered || hasGaps || next.afterGap || len(r.cells) != len(next.cells)) && next.cell(0) != "" ||
		t.delimiter == ' ' && len(r.cells) > t.width && next.afterGap
}
