package read

import (
	"cmp"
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

// respell gives texts that have one plain spelling, and one side if there are sides, the least of
// their spellings, so that one that is always spelled alike stays as written. It reports whether it changed any.
func respell(texts []string, sides []uint8) (changed bool) {
	if !slices.ContainsFunc(texts, func(text string) bool { return plainSpelling(text) != text }) {
		return false
	}
	l, least := listing{sides: sides}, [2]map[string]string{{}, {}}
	for i, text := range texts {
		plain := plainSpelling(text)
		least[l.side(i)][plain] = min(cmp.Or(least[l.side(i)][plain], text), text)
	}
	for i, text := range texts {
		texts[i] = least[l.side(i)][plainSpelling(text)]
		changed = changed || texts[i] != text
	}
	return changed
}

// unifySpellings makes one node of a table's names that differ only in spelling.
func (j *job) unifySpellings(l *listing) {
	if widened := spellWhole(l.names); !respell(l.names, l.sides) && !widened {
		return
	}
	joined, index, nodes := &listing{}, nodeIndex{{}, {}}, make([]int32, len(l.names))
	if l.sides != nil {
		joined.sides = []uint8{}
	}
	for node, name := range l.names {
		nodes[node] = joined.declare(index, name, l.side(node))
	}
	if fewer := len(l.names) - len(joined.names); fewer > 0 {
		j.note("Joined %s that differed from another only in how a character or a number was written (--names id keeps them apart).", prose.Count(fewer, "name"))
	}
	for i, e := range l.edges {
		l.edges[i] = graph.Edge{From: nodes[e.From], To: nodes[e.To]}
	}
	for i, a := range l.attributes {
		l.attributes[i].Texts = make([]string, len(joined.names))
		for node, text := range a.Texts {
			l.attributes[i].Texts[nodes[node]] = max(l.attributes[i].Texts[nodes[node]], text)
		}
	}
	l.names, l.sides = joined.names, joined.sides
}

// noteLike tells of two texts that differ only in letter case or a last full stop. They may be a
// slip or two things, as US and us are. It looks only among as many as may have been typed.
func (j *job) noteLike(what string, texts []string) {
	const mostTyped = 5000
	seen := map[string]string{}
	for i := 0; i < len(texts) && len(texts) <= mostTyped; i++ {
		key := strings.ToLower(strings.TrimSuffix(texts[i], "."))
		if seen[key] = cmp.Or(seen[key], texts[i]); seen[key] != texts[i] {
			j.note("%s that differ only in letter case or a full stop are kept apart, such as %.60q and %.60q.", what, seen[key], texts[i])
			return
		}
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

// spellWhole turns 7.0 into 7 where all names are whole numbers and some are written so, as when pandas makes floats of a column.
// It reports whether it changed any.
func spellWhole(names []string) bool {
	isPlain := func(name string) bool { return strings.Trim(name, "0123456789") == "" }
	if areSmallNumbers(names) || slices.ContainsFunc(names, func(name string) bool { return !isPlain(wholeLabel(name)) }) || !slices.ContainsFunc(names, isPlain) {
		return false
	}
	changed := false
	for i, name := range names {
		if strings.ContainsAny(name, ".+") {
			names[i], changed = wholeLabel(name), true
		}
	}
	return changed
}
