package read

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
)

// Words that name a column of nodes without saying what kind they are.
const (
	idWords = " id ids idx no nr number code key name "
	// roleWords name a node by its tie to another of its kind.
	roleWords = " friend manager boss partner contact neighbor neighbour colleague coauthor mentor advisor spouse peer other opponent" +
		" reply replied mention mentioned retweet retweeted follower following followed follows parent child related linked similar" +
		" node vertex" + sourceWords + targetWords
)

// settleSides gives a graph the sides that the options ask for, or says that it could have them.
func (j *job) settleSides(l *listing) error {
	if l.sides == nil && j.Bipartite {
		if err := l.splitSides(); err != nil {
			return err
		}
	}
	switch {
	case l.sides != nil && j.Unipartite:
		return errors.New("the file has two kinds of node, which --unipartite denies")
	case l.sides != nil:
		j.note("The graph is bipartite: no block mixes its two kinds of node.")
		return nil
	case j.Unipartite:
		return nil
	}
	trial := *l
	if trial.splitSides() != nil {
		return l.refuseSharedNumbers()
	}
	if j.PreferSides {
		l.sides = trial.sides
		j.note("The graph is bipartite: no node is both a source and a target (--unipartite).")
	} else if len(l.edges) > 1 {
		j.note("The graph has two sides, with edges only between them, but is read as having one kind of node (--bipartite).")
	}
	return nil
}

// refuseSharedNumbers stops where numbers stand in both end columns, whose names suggest that each numbers its own kind.
func (l *listing) refuseSharedNumbers() error {
	const remedy = "pass --bipartite if they number two kinds of node, or --unipartite if one"
	if l.bareNumbers && l.numbersEndsApart() {
		return errors.New("each of the two columns counts up to a number of its own; " + remedy)
	}
	if l.endNames == nil {
		return nil
	}
	isKind := func(name string) bool { return hasWord(name, idWords+nounWords) || strings.HasSuffix(name, "id") }
	hasLoop := slices.ContainsFunc(l.edges, func(e graph.Edge) bool { return e.From == e.To })
	if !hasLoop && (!isKind(l.endNames[0]) || !isKind(l.endNames[1])) {
		return nil
	}
	return fmt.Errorf("the columns %.60q and %.60q share some numbers; %s", l.endNames[0], l.endNames[1], remedy)
}

// numbersEndsApart reports ends like users 1 to 900 and films 1 to 1,600: each column fills a range, one stops well short of
// the other, and loops are as common as chance makes them. Within one kind of node, they are absent or far more common.
func (l *listing) numbersEndsApart() bool {
	var last graph.Edge // numbered nodes are in the order of their numbers
	for _, e := range slices.Backward(l.edges) {
		if last = (graph.Edge{From: max(last.From, e.From), To: max(last.To, e.To)}); 5*int(min(last.From, last.To)) >= 4*len(l.names) {
			return false
		}
	}
	degrees, loops := make([][2]int32, len(l.names)), 0.0
	for _, e := range l.edges {
		degrees[e.From][0]++
		if degrees[e.To][1]++; e.From == e.To {
			loops++
		}
	}
	gaps, chance := 0, 0.0
	for node, d := range degrees {
		gaps += bulk.OneIf(d[0] == 0 && node < int(last.From)) + bulk.OneIf(d[1] == 0 && node < int(last.To))
		chance += float64(d[0]) * float64(d[1]) / float64(len(l.edges))
	}
	return min(last.From, last.To) >= manyNames && 10*gaps < len(l.names) && loops > chance/3 && loops < 3*chance
}

// mayNameTwoKinds reports names like userId and movieId, which unlike user_id and friend_id do not say that both are of one kind.
func mayNameTwoKinds(a, b string) bool {
	stem := func(name string) []string {
		return slices.DeleteFunc(wordsOf(name), func(word string) bool { return isAmong(word, idWords) || len(word) == 1 || isNumber(word) })
	}
	first, second := stem(a), stem(b)
	return len(first) > 0 && len(second) > 0 && !hasWord(a+" "+b, roleWords) && findEnds([]string{a, b}) == nil &&
		!slices.ContainsFunc(first, func(word string) bool { return slices.Contains(second, word) })
}

// splitSides makes a graph of declared nodes bipartite: by networkx's or
// igraph's attribute for that, or else by which nodes are targets.
func (l *listing) splitSides() error {
	l.sides = make([]uint8, len(l.names))
	i := slices.IndexFunc(l.attributes, func(a graph.Attribute) bool {
		return isAmong(a.Name, " bipartite type ") && len(slices.Compact(slices.Sorted(slices.Values(a.Texts)))) == 2
	})
	if i >= 0 {
		first := slices.Min(l.attributes[i].Texts)
		for node, text := range l.attributes[i].Texts {
			if text != first {
				l.sides[node] = 1
			}
		}
	} else {
		for _, e := range l.edges {
			if l.sides[e.To] = 1; l.sides[e.From] == 1 {
				break
			}
		}
	}
	return l.checkSides()
}

func (l *listing) checkSides() error {
	for i, e := range l.edges {
		if l.sides[e.From] == l.sides[e.To] {
			return errorAt(l.line(i), "the graph is not bipartite: %.60q and %.60q are joined but on one side", l.names[e.From], l.names[e.To])
		}
	}
	return nil
}
