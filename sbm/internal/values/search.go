package values

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/family"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
)

// Searcher is membership.Search, or a search with more steps around it.
type Searcher func(context.Context, *graph.Graph, membership.Model, membership.Settings) (*membership.Found, error)

// Search is the given search with the family, the coefficients and the activities chosen
// on the way: it alternates between the best of them for a partition and the best partition
// for them. It changes Graph if the values are best read as repeated edges. A Fit is searched once.
func (v *Fit) Search(ctx context.Context, search Searcher, m membership.Model, settings membership.Settings) (*membership.Found, error) {
	v.search, v.pool, v.deadline = search, parallel.NewPool(settings.Threads), settings.Deadline
	defer v.pool.Close()
	found, err := v.searchFromScratch(ctx, m, settings)
	if err == nil {
		found, err = v.lessChance(ctx, m, settings, found)
	}
	if err != nil || found.CutShort || v.column == nil {
		return found, err
	}
	var repeated *graph.Graph
	var lead float64
	err = v.withinDeadline(ctx, func(ctx context.Context) (err error) {
		repeated, _, lead, err = v.rivalMultiplicities(ctx, m, found.Partition, found.DescriptionLength, settings.Threads)
		return err
	})
	if found.CutShort = v.cutShort; err != nil || lead <= decisiveLead || found.CutShort {
		return found, err
	}
	rival := *v
	rival.adoptMultiplicities(repeated, lead)
	other, err := rival.Search(ctx, search, m, settings)
	if err != nil || other.DescriptionLength >= found.DescriptionLength {
		found.CutShort = other != nil && other.CutShort
		return found, err
	}
	*v = rival
	return other, nil
}

func (v *Fit) searchFromScratch(ctx context.Context, m membership.Model, settings membership.Settings) (*membership.Found, error) {
	if v.column == nil {
		return v.searchUnderChosen(ctx, m, settings)
	}
	var best *membership.Found
	var bestState Fit
	// A lone start is followed by one from its blocks that leaves out the effects, in case those hid further blocks.
	for start, fresh := 0, v.freshStarts(settings); start < fresh || start == 1 && !isGiven(settings) && (v.design != nil || bestState.chosen.activity != nil); start++ {
		trial, toBeat := *v, (*membership.Found)(nil)
		if start == fresh {
			settings.Start, toBeat = best.Blocks, best
		}
		found, err := trial.alternate(ctx, m, settings, start%2 == 1, toBeat)
		if err != nil {
			return nil, err
		}
		if best == nil || found.DescriptionLength < best.DescriptionLength {
			best, bestState = found, trial
		}
		if found.CutShort {
			best.CutShort = true
			break
		}
		v.candidates = trial.candidates
		settings.Seed = uint64(random.Stream(settings.Seed).Fork(1))
	}
	*v = bestState
	return best, nil
}

func isGiven(settings membership.Settings) bool {
	return settings.Start != nil && settings.Pinned == nil
}

// freshStarts returns how often to alternate from scratch. Blocks can explain the same values as covariates,
// and whichever comes first tends to keep them. So both orders are tried in turn while the graph is small.
func (v *Fit) freshStarts(settings membership.Settings) int {
	const edgeBudget, most = 40_000, 16
	if v.design == nil || isGiven(settings) {
		return 1
	}
	return min(max(int(edgeBudget*cmp.Or(settings.Effort, 1))/v.Graph.EdgeCount(), 1), most)
}

// Clone returns a copy for one more search. v must not have been searched.
func (v *Fit) Clone() *Fit { return new(*v) }

// alternate searches and chooses in turns until neither gains. With blocksFirst, the first search leaves the covariates
// and the activities out. Given a result to beat, it gives up if it may but does not find further blocks, or a turn ends longer.
func (v *Fit) alternate(ctx context.Context, m membership.Model, settings membership.Settings, blocksFirst bool, toBeat *membership.Found) (_ *membership.Found, err error) {
	if settings.Start == nil || slices.Equal(settings.Start, model.Undivided(v.Graph).Blocks) {
		err = v.chooseUndivided(ctx, blocksFirst)
	} else {
		err = v.chooseFirst(ctx, v.startingPairs(settings.Start), blocksFirst)
	}
	if err != nil {
		return nil, err
	}
	if v.Graph.Layers() == nil && v.design == nil && !blocksFirst && (len(v.candidates) > 1 || v.activities) {
		settings.Reconsider = func(blocks []uint16, count int) family.Evidence {
			// An error leaves the choice as it is, and comes again after the search.
			before := v.chosen
			if v.choose(ctx, counts.GroupEdges(v.Graph, blocks, count)) != nil || v.chosen.name == before.name && v.chosen.activity == before.activity {
				return nil
			}
			return v.chosen.evidence()
		}
	}
	const maxRounds = 8
	var steps []membership.Step
	for round, last := 1, math.Inf(1); ; round++ {
		found, err := v.searchUnderChosen(ctx, m, settings)
		if err != nil {
			return nil, err
		}
		if toBeat != nil && round == 1 && found.Count <= toBeat.Count && !settings.CapsAtFew(found.Count) {
			found.DescriptionLength = math.Inf(1)
			return found, nil
		}
		grouping, before := counts.GroupEdges(v.Graph, found.Blocks, found.Count), v.chosen
		_, length := family.Measure(found.Values.(family.Family), grouping)
		if err := v.choose(ctx, grouping); err != nil {
			return nil, err
		}
		steps = append(steps, found.Steps...)
		if found.Steps = steps; v.cutShort {
			v.chosen, found.CutShort = before, true
			return found, nil
		}
		if v.design != nil && v.runnerUp != nil {
			v.candidates = []string{v.chosen.name, v.runnerUp.name} // each costs a regression
		}
		gain := length + before.price() - v.chosen.length
		found.DescriptionLength -= gain
		if min(gain, last-found.DescriptionLength) < v.worthSearching(before) || toBeat != nil && found.DescriptionLength > toBeat.DescriptionLength || found.CutShort || round == maxRounds {
			found.Values = v.chosen.evidence()
			return found, nil
		}
		settings.Start, settings.Rivals, settings.Reconsider, last = found.Blocks, nil, nil, found.DescriptionLength
	}
}

// Price returns the nats of the chosen coefficients and activities, which a length under the family alone leaves out.
func (v *Fit) Price() float64 {
	if v.column == nil {
		return 0
	}
	return v.chosen.price()
}

// worthSearching returns the gain, in nats, under which the blocks would stay as they are.
func (v *Fit) worthSearching(previous *choice) float64 {
	const shareOfPrice = 0.02
	if v.chosen.activity != nil && previous.activity != nil {
		return shareOfPrice * v.chosen.activity.Price // they follow every move of a node a little
	}
	if previous.name == v.chosen.name {
		return 0.5
	}
	// A family that merely saves its rival's shared parameter fits the same.
	return math.Log(float64(v.column.Known()))
}

func (v *Fit) searchUnderChosen(ctx context.Context, m membership.Model, settings membership.Settings) (*membership.Found, error) {
	if v.column == nil {
		return v.search(ctx, v.Graph, m, settings)
	}
	m.Values = v.chosen.evidence()
	found, err := v.search(ctx, v.Graph, m, settings)
	if err != nil {
		return nil, err
	}
	found.DescriptionLength += v.chosen.price()
	return found, nil
}

// startingPairs groups the edges by a start, in which the nodes without a block form one for each side.
func (v *Fit) startingPairs(start []int32) family.Grouping {
	p := model.Undivided(v.Graph)
	sides := p.Count
	for node, block := range start {
		p.Blocks[node] += (block + 1) * int32(sides)
	}
	return counts.GroupEdges(v.Graph, p.Blocks, len(bulk.Renumber(p.Blocks)))
}

// Score returns a partition's description length under the model of the values that suits it best,
// which is nil without any. It goes on under that model.
func (v *Fit) Score(ctx context.Context, m membership.Model, partition membership.Partition) (float64, *Model, error) {
	if v.column == nil {
		length, err := membership.DescriptionLength(v.Graph, m, partition)
		return length, v.Chosen(), err
	}
	if err := v.chooseFirst(ctx, counts.GroupEdges(v.Graph, partition.Blocks, partition.Count), false); err != nil {
		return 0, nil, err
	}
	m.Values = v.chosen.family
	length, err := membership.DescriptionLength(v.Graph, m, partition)
	if length += v.chosen.price(); err != nil {
		return 0, nil, err
	}
	repeated, rival, lead, err := v.rivalMultiplicities(ctx, m, partition, length, 0)
	if lead > decisiveLead {
		v.adoptMultiplicities(repeated, lead)
		length = rival
	}
	return length, v.Chosen(), err
}
