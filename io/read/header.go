package read

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Words that column names are made of, each between spaces.
const (
	sourceWords = " source src from origin sender start quelle von origen "
	targetWords = " target tgt trg dst dest destination to receiver recipient end ziel nach cible destino "
	// pairedWords are a first and a second end, and directedWords those of a tie that has a direction.
	pairedWords   = " ego/alter head/tail row/col row/column left/right u/v i/j home/away "
	directedWords = " parent/child winner/loser seller/buyer lender/borrower exporter/importer sender/receiver sender/recipient" +
		" origin/destination origin/dest predator/prey donor/recipient supplier/customer regulator/target mentor/mentee follower/following "
	weightWords = " weight weights score scores value values count counts strength rating sign frequency freq" +
		" cnt wt wgt weighting poids gewicht peso "
	// ratingWords name values among which 0 is one like the others, and rankWords all whole numbers that are not counts.
	ratingWords = " rating ratings sign stars grade "
	rankWords   = ratingWords + "score scores "
	timeWords   = " time times timestamp timeset ts date datetime day month year epoch unixtime created "
	layerWords  = " layer layerid "
	// superiorWords name a column that points to another row of its table.
	superiorWords = " parent manager boss supervisor reports reply "
	nodeWords     = " node nodes id nodeid name vertex vertices label "
	groupWords    = " class cluster community group membership module partition "
	// nounWords are what else people call a column of nodes or of their groups.
	nounWords = " actor airport article author block character city company country customer" +
		" employee event film friend gene host item manager member movie organisation organization page" +
		" paper parasite partner person plant player pollinator predator prey product protein school site" +
		" species student team type user word "
)

func isAmong(word, words string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// wordsOf cuts a name like "FromNodeId" or "node_1" into lower-case words.
func wordsOf(name string) []string {
	var spaced []rune
	last := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) != unicode.IsDigit(last) {
			spaced = append(spaced, ' ')
		}
		spaced, last = append(spaced, unicode.ToLower(r)), r
	}
	return strings.FieldsFunc(string(spaced), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// joinedWords spells "Edge ID" and "edge_id" as "edgeid".
func joinedWords(name string) string { return strings.Join(wordsOf(name), "") }

func hasWord(name, words string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return isAmong(word, words) })
}

func indexFold(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// isPlainHeader reports names that are a header whatever follows them.
func isPlainHeader(cells []string) bool {
	has := func(name string) bool { return indexFold(cells, name) >= 0 }
	return has("source") && has("target") || has("from") && has("to") || has("node") && (has("block") || has("group")) ||
		has("level_0") && has("level_1") || has("Unnamed: 0") && has("Unnamed: 1")
}

// maxEndColumn bounds the search for the ends, which in a wide matrix would be long and in vain.
const maxEndColumn = 64

// findEnds returns the columns whose names differ only as source and target, or
// as 1 and 2, do. It returns nil if there are none.
func findEnds(header []string) []int {
	var names [][]string
	for _, name := range header[:min(len(header), maxEndColumn)] {
		if hasWord(name, timeWords) || hasWord(name, weightWords) || isNumber(name) {
			name = ""
		}
		names = append(names, wordsOf(name))
	}
	var best []int
	for a := range names {
		for b := range names {
			first, second := differingWords(names[a], names[b])
			switch {
			case first == "start" && len(names[a]) == 1 && a > 1: // of a time span
				continue
			case isAmong(first, sourceWords) && isAmong(second, targetWords) || isAmong(first+"/"+second, pairedWords) || actsOn(first, second):
			case len(names[a]) < 2 || !isAmong(first+"/"+second, " 0/1 1/2 01/02 a/b "):
				continue
			case a > 1 && !hasWord(header[a], " node vertex interactor gene protein "):
				continue
			case b+1 < len(names) && continuesSeries(names[b], names[b+1]), a > 0 && continuesSeries(names[a-1], names[a]):
				continue
			}
			// The first pair wins, except that source_type gives way to source.
			if best == nil || len(names[a]) == 1 && len(names[best[0]]) > 1 && slices.Contains(names[best[0]], first) {
				best = []int{a, b}
			}
		}
	}
	return best
}

// actsOn reports words like sender and receiver, or of one stem like citing and cited or caller and callee.
func actsOn(first, second string) bool {
	stem := func(word string, endings ...string) string {
		for _, ending := range endings {
			if stem, found := strings.CutSuffix(word, ending); found && len(stem) > 2 {
				return stem
			}
		}
		return ""
	}
	doer := stem(first, "er", "or", "ing")
	return isAmong(first+"/"+second, directedWords) || doer != "" && doer == stem(second, "ed", "ee")
}

func continuesSeries(before, after []string) bool {
	first, second := differingWords(before, after)
	return isAmong(first+"/"+second, " 0/1 1/2 2/3 02/03 b/c ")
}

// differingWords returns the one word in which two names differ, if there is just one.
func differingWords(a, b []string) (inA, inB string) {
	if len(a) != len(b) {
		return "", ""
	}
	for i := range a {
		if a[i] != b[i] {
			if inA != "" {
				return "", ""
			}
			inA, inB = a[i], b[i]
		}
	}
	return inA, inB
}

// isPlaceholder reports a name that a program made up, such as V3, 2 or "Unnamed: 2".
func isPlaceholder(name string) bool {
	stem := strings.TrimRight(name, "0123456789")
	return stem == "" || stem != name && isAmong(joinedWords(stem), " v x c col column colonne columna spalte field unnamed var ")
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// looksLikeHeader judges a first row by the rows below it.
func looksLikeHeader(first row, below []row) bool {
	if first.cell(0) == "" && (len(below) == 0 || slices.ContainsFunc(below, func(r row) bool { return r.cell(0) != "" })) {
		return true // the corner above row names
	}
	if numbersColumns(first, below) || headsMatrix(first, 0, below) || headsMatrix(first, 1, below) {
		return true
	}
	recurs := func(name string) bool {
		return slices.ContainsFunc(below, func(r row) bool { return slices.Contains(r.cells, name) })
	}
	areNodes := recurs(first.cell(0)) || recurs(first.cell(1))
	// Only a matrix, which is wider, has numbers in its header, but pandas calls a last column without a name 0.
	named := first.cells
	if len(named) == 3 && named[2] == "0" {
		named = named[:2]
	}
	hasNumber := isNumber(first.cell(0)) || len(named) <= 4 && slices.ContainsFunc(named, isNumber)
	for column, name := range first.cells {
		if column >= 2 && isAmong(strings.ToLower(name), weightWords) || !hasNumber && (column >= 2 || !areNodes) && standsOut(name, column, below) {
			return true
		}
	}
	if areNodes || hasNumber {
		return false
	}
	hasInitial := func(r row) bool { return len(r.cell(0)) < 2 || len(r.cell(1)) < 2 }
	if isAmong(strings.ToLower(first.cell(0)+"/"+first.cell(1)), " a/b x/y ") && len(below) >= manyNames && !slices.ContainsFunc(below, hasInitial) {
		return true
	}
	if ends := findEnds(first.cells); ends != nil {
		// "user1,user2" above "user3,user4" is an edge.
		stem := func(name string) string { return strings.TrimRight(name, "0123456789") }
		name := first.cell(ends[0])
		return len(below) > 0 && (len(stem(name)) > 1 || name == "V1" || len(name) < len(below[0].cell(0)) && !hasDigit(name)) &&
			findEnds(below[0].cells) == nil && !slices.ContainsFunc(below, func(r row) bool { return stem(r.cell(ends[0])) == stem(name) })
	}
	isName := isAmong(strings.ToLower(first.cell(1)), " name node ") && len(below) > 1
	return isName || isAmong(strings.ToLower(first.cell(0)), nodeWords) || isNoun(first.cell(0)) && (len(first.cells) == 1 || isNoun(first.cell(1)))
}

// numbersColumns reports the 0,1,2 that pandas writes for columns without names, above names, fractions or a matrix.
func numbersColumns(first row, below []row) bool {
	if !countsFrom(0, first.cells) && !countsFrom(1, first.cells) {
		return false
	}
	if len(first.cells) >= manyNames {
		return len(below) >= min(len(first.cells), sampleRows-maxTitleRows) &&
			!slices.ContainsFunc(below, func(r row) bool { return len(r.cells) != len(first.cells) })
	}
	return len(below) >= manyNames && strings.HasPrefix(first.line(), "0,1") && !slices.ContainsFunc(below, func(r row) bool {
		return (isNumber(r.cell(0)) || isNumber(r.cell(1))) && (len(first.cells) == 2 || !strings.Contains(r.cell(2), "."))
	})
}

func countsFrom(start int, cells []string) bool {
	for i, cell := range cells {
		if cell != strconv.Itoa(start+i) {
			return false
		}
	}
	return true
}

// headsCrosstab reports the name of the rows, followed by rising numbers that name the columns.
func headsCrosstab(first row, below []row) bool {
	var numbers []float64
	for column := 1; column < len(first.cells); column++ {
		if numbers = append(numbers, first.number(column)); !isNumber(first.cell(column)) || column > 1 && numbers[column-1] <= numbers[column-2] {
			return false
		}
	}
	corner := first.cell(0)
	return len(numbers) >= 2 && corner != "" && !isNumber(corner) && (len(numbers) > 6 || corner == "row_0" || isNoun(corner) && !hasDigit(corner) || len(numbers) > 2 && standsOut(corner, 0, below))
}

// headsMatrix reports names that run down the first column too, beside entries that are not names.
func headsMatrix(first row, start int, below []row) bool {
	const enough = 3
	names := first.cells[start:]
	if len(names) < enough || len(below) < enough || len(below) > len(names) || isEntry(first.cell(0)) && len(first.cells) != len(below[0].cells)-1 {
		return false
	}
	for i, r := range below {
		if r.cell(0) != names[i] || !isEntry(r.cell(1)) && !isBlankEntry([]byte(r.cell(1))) {
			return false
		}
	}
	return len(below) == len(names) || len(below) >= sampleRows-maxTitleRows
}

func isNoun(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return !isAmong(w, nodeWords+groupWords+nounWords+sourceWords+targetWords) })
}

// standsOut reports a word above a column of mostly numbers or dates, or of codes with digits in them.
func standsOut(name string, column int, below []row) bool {
	if !strings.ContainsFunc(name, unicode.IsLetter) || isEntry(name) || isDate(name) || isMissing([]byte(name)) {
		return false
	}
	numbers, codes, filled := 0, 0, 0
	for _, r := range below {
		cell := r.cell(column)
		switch {
		case cell == name || isDictionary([]byte(cell)):
			return false
		case isMissing([]byte(cell)):
			continue
		case isEntry(cell) || isDate(cell):
			numbers++
		}
		if filled++; hasDigit(cell) {
			codes++
		}
	}
	const enoughCodes = 8
	return 2*numbers > filled || codes == filled && codes >= enoughCodes && !hasDigit(name)
}
