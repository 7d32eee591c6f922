package read

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/prose"
)

// plainSpelling undoes what keyboards and editors do to a name unasked: accents apart
// from their letters, wide forms, spaces that do not break and curled quotes.
func plainSpelling(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return name
	}
	return strings.Map(func(r rune) rune {
		switch r {
		case '\u00a0', '\u202f':
			return ' '
		case '‘', '’':
			return '\''
		case '“', '”':
			return '"'
		}
		return r
	}, norm.NFC.String(width.Fold.String(name)))
}

// unifySpellings makes one node of a table's names that have one plain spelling. It
// keeps the least of them, and so a name that is always spelled alike stays as written.
func (j *job) unifySpellings(l *listing) {
	if !slices.ContainsFunc(l.names, func(name string) bool { return plainSpelling(name) != name }) {
		return
	}
	plain := &listing{}
	if l.sides != nil {
		plain.sides = []uint8{}
	}
	index, nodes := nodeIndex{{}, {}}, make([]int32, len(l.names))
	var names []string
	for node, name := range l.names {
		if nodes[node] = plain.declare(index, plainSpelling(name), l.side(node)); len(names) < len(plain.names) {
			names = append(names, name)
		}
		names[nodes[node]] = min(names[nodes[node]], name)
	}
	if len(names) == len(l.names) {
		return
	}
	j.note("Joined %s that differed from another only in how a character was typed (--names id keeps them apart).", prose.Count(len(l.names)-len(names), "name"))
	for i, e := range l.edges {
		l.edges[i] = graph.Edge{From: nodes[e.From], To: nodes[e.To]}
	}
	for i, a := range l.attributes {
		l.attributes[i].Texts = make([]string, len(names))
		for node, text := range a.Texts {
			l.attributes[i].Texts[nodes[node]] = max(l.attributes[i].Texts[nodes[node]], text)
		}
	}
	l.names, l.sides = names, plain.sides
}

// noteLikeNames tells of two names that differ only in letter case or a last full stop. They may
// be a slip or two nodes, as US and us are. It looks only in graphs small enough to have been typed.
func (j *job) noteLikeNames(l *listing) {
	const mostTyped = 5000
	if len(l.names) > mostTyped {
		return
	}
	seen := map[string]int{}
	for node, name := range l.names {
		if _, isNumber := smallNumber([]byte(name)); isNumber {
			continue
		}
		key := strings.ToLower(strings.TrimSuffix(name, "."))
		if other, ok := seen[key]; ok && l.side(other) == l.side(node) {
			j.note("Names that differ only in letter case or a full stop are different nodes, such as %.60q and %.60q.", l.names[other], name)
			return
		}
		seen[key] = node
	}
}

// wholeLabel spells 1.0, 1e+00 and a full-width 1 as 1.
func wholeLabel(label string) string {
	plain := plainSpelling(label)
	if plain == label && !strings.ContainsAny(label, ".+") {
		return label
	}
	if x, err := strconv.ParseFloat(plain, 64); err == nil && x == math.Trunc(x) && math.Abs(x) < 1e15 {
		return strconv.FormatInt(int64(x), 10)
	}
	return label
}

func areSmallNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool {
		_, ok := smallNumber([]byte(cell))
		return !ok
	})
}

// isWidened reports ids that are all like 7 in one list, where the other has whole numbers like 7.0, as when pandas makes a column of floats.
func isWidened(a, b []string) bool {
	if areSmallNumbers(a) {
		a, b = b, a
	}
	isOther := func(cell string) bool { return !areSmallNumbers([]string{wholeLabel(cell)}) }
	return areSmallNumbers(b) && !areSmallNumbers(a) && !slices.ContainsFunc(a, isOther)
}
