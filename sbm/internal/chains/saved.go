package chains

import (
	"context"
	"slices"

	"github.com/netfit/netfit/membership"
)

// Saved is the outcome of searches that were run elsewhere. Its Found has no values.
type Saved struct {
	*membership.Found
	// Alone says that it is one chain's, which Seed would give again.
	Alone bool
	Seed  uint64
}

// revive gives a saved chain its model of the values. That is chosen during a
// search, so the chain is run again, or failing that a search from its partition.
func (s Search) revive(ctx context.Context, c Chain) (Chain, error) {
	if s.Graph.Values() == nil {
		return Chain{c.Found, s.Values}, nil
	}
	saved, settings := s.Saved[slices.IndexFunc(s.Saved, func(saved Saved) bool { return saved.Found == c.Found })], s.Settings
	if settings.Seed = saved.Seed; !saved.Alone {
		settings.Start = saved.Blocks
	}
	return s.search(ctx, settings)
}
