package chains

import (
	"cmp"
	"context"

	"github.com/netfit/netfit/membership"
)

// Refit puts other fits of some faint blocks in the place of the chains, which did not see those.
// It leaves none if they agree, or if the deadline ends them.
func (s Search) Refit(ctx context.Context, faint *membership.Faint, out *Outcome) error {
	if out.Others = nil; s.Chains == 1 {
		return nil
	}
	timed, cancel := s.Settings.Timed(ctx)
	defer cancel()
	var all []Chain
	for number := range cmp.Or(s.Chains, mostChains) {
		if s.Chains == 0 && number == firstChains && settled(all) {
			break
		}
		division, err := faint.Division(timed, number)
		if err != nil {
			out.CutShort = true
			return ctx.Err()
		}
		all = append(all, Chain{Found: &membership.Found{Partition: division}})
	}
	if settled(all) {
		return nil
	}
	out.BlockCounts = []int{all[0].Count}
	for _, c := range all[1:] {
		out.Others, out.BlockCounts = append(out.Others, c.Partition), append(out.BlockCounts, c.Count)
	}
	return nil
}
