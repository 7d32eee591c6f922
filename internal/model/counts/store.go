package counts

import "github.com/netfit/netfit/internal/model/family"

// ProfileStore keeps copies of profiles in shared storage.
type ProfileStore struct {
	tallies      []Tally
	amounts      []family.Amount
	firstAmounts []int32
}

// Keep returns a copy that lasts until Reset.
func (s *ProfileStore) Keep(p *Profile) Profile {
	kept := Profile{Size: p.Size, Ends: p.Ends, Links: storeCopy(&s.tallies, p.Links), Degrees: storeCopy(&s.tallies, p.Degrees)}
	if len(p.Traits) > 0 {
		kept.Traits = storeCopy(&s.tallies, p.Traits)
	}
	if len(p.FirstAmount) > 0 {
		kept.amounts, kept.FirstAmount = storeCopy(&s.amounts, p.amounts), storeCopy(&s.firstAmounts, p.FirstAmount)
	}
	return kept
}

func storeCopy[T any](storage *[]T, items []T) []T {
	*storage = append(*storage, items...)
	return (*storage)[len(*storage)-len(items):]
}

// Reset frees the storage for other copies.
func (s *ProfileStore) Reset() {
	s.tallies, s.amounts, s.firstAmounts = s.tallies[:0], s.amounts[:0], s.firstAmounts[:0]
}
