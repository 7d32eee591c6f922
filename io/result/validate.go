package result

import (
	"cmp"
	"errors"
	"slices"

	"github.com/netfit/netfit/internal/model/activity"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm"
)

// validate checks that a fit's parts index each other safely, so that no file,
// however it was made, can crash what uses it.
func validate(fit *sbm.Result) error {
	nodes, blocks := fit.Graph.NodeCount(), fit.Blocks
	if blocks < 1 || blocks > membership.MaxBlocks || len(fit.Shares) != blocks {
		return errors.New("the number of blocks is wrong")
	}
	if !labels(fit.Block, nodes, blocks) || !labels(fit.Partition, nodes, blocks) {
		return errors.New("the blocks do not match the nodes")
	}
	if slices.ContainsFunc(fit.Draws, func(draw []uint16) bool { return !labels(draw, nodes, blocks) }) {
		return errors.New("the draws do not match the nodes")
	}
	if !validMemberships(&fit.Memberships, nodes, blocks) {
		return errors.New("the probabilities do not match the nodes")
	}
	if slices.ContainsFunc(fit.Pairs, func(p sbm.Pair) bool { return min(p.From, p.To) < 0 || max(p.From, p.To) >= blocks }) {
		return errors.New("the pairs do not match the blocks")
	}
	if fit.Stability != nil && (len(fit.Stability) != blocks || len(fit.ChainBlocks) == 0) || fit.Pinned < 0 || fit.Pinned > nodes {
		return errors.New("the chains do not match the blocks")
	}
	for _, level := range levelsOf(fit) {
		if !labels(level.Groups, blocks, blocks) || len(level.Probabilities) != nodes || level.Stability != nil && len(level.Stability) != level.Count() {
			return errors.New("a coarser division does not match the blocks")
		}
	}
	if !validActivities(fit) {
		return errors.New("the activities do not match the nodes")
	}
	if !validMixture(fit) {
		return errors.New("the shares do not match the nodes")
	}
	groups := blocks
	for _, parents := range fit.Parents {
		if !labels(parents, groups, groups) {
			return errors.New("the hierarchy does not match the blocks")
		}
		groups = int(slices.Max(parents)) + 1
	}
	return cmp.Or(validateLayers(fit), validateAttributes(fit))
}

// labels reports whether there are count numbers, all in [0, limit).
func labels[T int32 | uint16](numbers []T, count, limit int) bool {
	return len(numbers) == count && (count == 0 || slices.Min(numbers) >= 0 && int(slices.Max(numbers)) < limit)
}

func validActivities(fit *sbm.Result) bool {
	if fit.Values == nil || fit.Values.Activity == nil {
		return fit.Activities == nil
	}
	law := fit.Values.Activity
	return len(fit.Activities) == len(fit.Graph.Adjacency().Starts)-1 && len(law.Priors) == activity.Roles && law.Unit > 0
}

func validMemberships(m *sbm.Memberships, nodes, blocks int) bool {
	if len(m.Starts) != nodes+1 || !labels(m.Blocks, len(m.Probabilities), blocks) {
		return false
	}
	for node := range nodes {
		if m.Starts[node] >= m.Starts[node+1] {
			return false
		}
	}
	return int64(m.Starts[nodes]) == int64(len(m.Blocks))
}
