package read

import (
	"math"

	"github.com/netfit/netfit/internal/prose"
)

const notSymmetric = "the matrix is not symmetric"

// isBlankEntry reports a cell of a matrix that says nothing of its pair.
func isBlankEntry(cell []byte) bool {
	return isMissing(cell) || string(cell) == "-" || string(cell) == "."
}

// asDigit spells True and False as 1 and 0, and leaves other cells as they are.
func asDigit(cell []byte) []byte {
	switch string(cell) {
	case "True", "TRUE", "true":
		return []byte("1")
	case "False", "FALSE", "false":
		return []byte("0")
	}
	return cell
}

// withDigits spells a column of True and False, as a stacked matrix has, with 1 and 0.
func (c *textColumn) withDigits() *textColumn {
	digits := &textColumn{name: c.name}
	for _, cell := range c.all() {
		if len(asDigit(cell)) == len(cell) {
			return c
		}
		digits.add(asDigit(cell))
	}
	return digits
}

// entryNumber reads a cell of a matrix under either decimal mark.
func entryNumber(cell []byte) (float64, bool) {
	if x, ok := parseNumber(cell, '.'); ok {
		return x, true
	}
	return parseNumber(asDigit(cell), ',')
}

func isEntry(cell string) bool { return isNumber(string(asDigit([]byte(cell)))) }

func isZero(cell []byte) bool {
	x, ok := entryNumber(cell)
	return ok && x == 0
}

// addEntry lists a matrix's cell. Zeros wait for settleZeros, until they are so many that they must be absent edges.
func (j *job) addEntry(l *listing, line int, from, to int32, cell []byte) error {
	const headStart, zerosPerNumber = 4096, 4
	if isBlankEntry(cell) {
		return nil
	}
	if !j.KeepZeros && isZero(cell) {
		if l.isSparse = l.isSparse || l.zeros > headStart+zerosPerNumber*(len(l.edges)-l.zeros); l.isSparse {
			return nil
		}
		l.zeros++
	}
	l.value.add(asDigit(cell))
	return l.add(line, from, to)
}

// settleZeros drops a matrix's zeros, except those off the diagonal where they are values.
func (j *job) settleZeros(l *listing) {
	if l.zeros == 0 && !j.KeepZeros {
		return
	}
	keep, values := j.KeepZeros || l.zerosAreValues(), &textColumn{name: l.value.name}
	zeros := l.zeros
	for row, cell := range l.value.all() {
		if isLoop := l.edges[row].From == l.edges[row].To; (isLoop || !keep) && isZero(cell) {
			if isLoop {
				zeros--
			}
			continue
		}
		if l.edges[values.cells], l.lines[values.cells] = l.edges[row], l.lines[row]; l.directions != nil {
			l.directions[values.cells] = l.directions[row]
		}
		values.add(cell)
	}
	if l.edges, l.lines, l.value = l.edges[:values.cells], l.lines[:values.cells], values; l.directions != nil {
		l.directions = l.directions[:values.cells]
	}
	if zeros > 0 && !keep {
		j.note("A 0 in the matrix is no edge (--structure none keeps zeros as values).")
	} else if zeros > 0 {
		j.note("The matrix is full and has both signs, so 0 is a value, in %s.", prose.Count(zeros, "cell"))
	}
}

// zerosAreValues reports signed entries whose zeros are few, or no more than rounding makes: about as many as the least fractions beside them.
func (l *listing) zerosAreValues() bool {
	if l.isSparse {
		return false
	}
	areFew := func(zeros int) bool { return 10*zeros <= len(l.edges) }
	signed, least, zeros, neighbours := false, math.Inf(1), 0, 0
	for row, cell := range l.value.all() {
		switch x, _ := entryNumber(cell); {
		case l.edges[row].From == l.edges[row].To:
		case x == 0:
			zeros++
		default:
			if signed = signed || x < 0; signed && areFew(l.zeros) {
				return true
			}
			if math.Abs(x) < least {
				least, neighbours = math.Abs(x), 0
			}
			if math.Abs(x) == least {
				neighbours++
			}
		}
	}
	return signed && (areFew(zeros) || least < 1 && zeros <= 2*neighbours)
}

// dropOnes takes weights that are all 1 for none, in the formats that must write one.
func (l *listing) dropOnes() {
	for _, cell := range l.value.all() {
		if x, _ := parseNumber(cell, '.'); x != 1 {
			return
		}
	}
	l.value = nil
}
