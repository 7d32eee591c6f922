package predict

import (
	"cmp"
	"slices"
)

// leaders keeps the n items with the highest scores, the lower item winning a tie.
type leaders[T cmp.Ordered] struct {
	n       int
	entries []leader[T]
	// full tells that the first n entries are the best up to some point, in order.
	full bool
}

type leader[T cmp.Ordered] struct {
	item  T
	score float64
}

func newLeaders[T cmp.Ordered](n int) *leaders[T] { return &leaders[T]{n: n} }

func (a leader[T]) compare(b leader[T]) int {
	if order := cmp.Compare(b.score, a.score); order != 0 {
		return order
	}
	return cmp.Compare(a.item, b.item)
}

func (l *leaders[T]) offer(item T, score float64) {
	entry := leader[T]{item, score}
	if l.n == 0 || l.full && entry.compare(l.entries[l.n-1]) > 0 {
		return
	}
	if l.entries = append(l.entries, entry); len(l.entries) == 2*l.n {
		l.trim()
		l.full = true
	}
}

func (l *leaders[T]) trim() {
	slices.SortFunc(l.entries, leader[T].compare)
	l.entries = l.entries[:min(l.n, len(l.entries))]
}

// items returns the leaders, best first.
func (l *leaders[T]) items() []T {
	l.trim()
	items := make([]T, len(l.entries))
	for i, entry := range l.entries {
		items[i] = entry.item
	}
	return items
}

// highest returns the places of the n highest scores, highest first.
func highest(scores []float64, n int) []int {
	best := newLeaders[int](n)
	for i, score := range scores {
		best.offer(i, score)
	}
	return best.items()
}
