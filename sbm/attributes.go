package sbm

import (
	"context"

	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/attributes"
	"github.com/netfit/netfit/sbm/internal/chains"
)

type (
	// AttributeUse says what part the attribute with a Name has in a fit: its Kind, the Strength
	// of its prior, which is 0 if it was left out, and the Saving in nats that the blocks bring it.
	AttributeUse = attributes.Use
	// AttributeShare is the Estimate of a Block's share of one Value of an Attribute, or for numbers of their mean.
	AttributeShare = attributes.Share
	// AttributeGuess is the likeliest Category of a Node with its Probability, or else the Number expected.
	AttributeGuess = attributes.Guess
)

// The kinds of attribute.
const (
	CategoryAttribute = attributes.Category
	NumberAttribute   = attributes.Number
	FeatureAttribute  = attributes.Features
)

// weighAttributes searches once without the attributes, and returns the model of those that the network bears out.
// That search takes no seed, effort or number of blocks, so that fits which differ in those have one model.
func (f *fitter) weighAttributes(ctx context.Context, settings membership.Settings) (*model.Attributes, error) {
	if len(f.attributes) > 0 {
		plain := membership.Settings{Threads: settings.Threads, Deadline: settings.Deadline}
		alone, err := f.values.Clone().Search(ctx, membership.Model{Structure: f.options.Structure}, plain)
		if err != nil {
			return nil, err
		}
		f.attributes.Weigh(f.onNodes(alone.Partition))
		f.blocksAlone = alone.Count
	}
	if f.copies != nil {
		return f.attributes.Model().OnCopies(f.copies.First), nil
	}
	return f.attributes.Model(), nil
}

// findFaint is membership.FindFaint, which looks at the edges alone, with the attributes' say. It keeps blocks that
// they carry. And where the edges follow an attribute but show no blocks of their own, it starts from the attribute's classes.
func (f *fitter) findFaint(ctx context.Context, e *chains.Estimated, settings membership.Settings) (*membership.Partition, error) {
	if f.keys != nil || f.attributes.AreCarriedBy(e.Found.Partition) {
		return nil, nil //nolint:nilnil // as FindFaint, when it sees no more than the search did
	}
	faint, err := membership.FindFaint(ctx, f.graph, e.Model, e.Found, settings)
	if faint != nil || err != nil || f.blocksAlone != 1 || settings.Start != nil || settings.Blocks == 1 || f.options.MaxBlocks == 1 || e.Found.CutShort {
		return faint, err
	}
	return f.attributes.Classes(f.graph, max(e.Found.Count, 2), random.Stream(settings.Seed)), nil
}

func (r *Result) attributeSet() (attributes.Set, error) {
	return attributes.Restore(r.Graph, r.Attributes, r.Options.Features)
}

// AttributeShares describes each block by the fit's Attributes, whether or not they were left out
// of the model. Of more than 50 categories or features it lists each block's 20 most typical.
func (r *Result) AttributeShares() ([]AttributeShare, error) {
	set, err := r.attributeSet()
	return set.Describe(r.Draws, r.Blocks), err
}

// FillAttribute guesses one of the graph's attributes for the nodes that lack it, from their blocks and
// from the values near them. The attribute need not have been part of the fit. Of the options, it uses Threads.
func (r *Result) FillAttribute(ctx context.Context, name string, options PredictOptions) ([]AttributeGuess, error) {
	m, err := r.fittedModel()
	if err != nil {
		return nil, err
	}
	pool := parallel.NewPool(options.Threads)
	defer pool.Close()
	return m.Attributes.Fill(ctx, name, attributes.Filling{Graph: r.Graph, Memberships: &r.Memberships, Blocks: r.Blocks, Stream: random.Stream(m.Seed), Pool: pool})
}
