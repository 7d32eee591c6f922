package membership

import "github.com/netfit/netfit/internal/model/family"

// shelf keeps copies of profiles in shared storage.
type shelf struct {
	tallies      []tally
	amounts      []family.Amount
	firstAmounts []int32
}

func (s *shelf) keep(p *profile) profile {
	kept := profile{size: p.size, ends: p.ends, links: shelve(&s.tallies, p.links), degrees: shelve(&s.tallies, p.degrees)}
	if len(p.firstAmount) > 0 {
		kept.amounts, kept.firstAmount = shelve(&s.amounts, p.amounts), shelve(&s.firstAmounts, p.firstAmount)
	}
	return kept
}

func shelve[T any](storage *[]T, items []T) []T {
	*storage = append(*storage, items...)
	return (*storage)[len(*storage)-len(items):]
}

func (s *shelf) empty() {
	s.tallies, s.amounts, s.firstAmounts = s.tallies[:0], s.amounts[:0], s.firstAmounts[:0]
}
