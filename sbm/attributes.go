package sbm

import (
	"context"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
	"github.com/netfit/netfit/membership"
	"github.com/netfit/netfit/sbm/internal/attributes"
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

// The searches that weigh attributes are rough, and end within weighingShare of a time limit.
const aloneEffort, jointEffort, weighingShare = 0.25, 0.1, 0.3

// weighAttributes searches without the attributes to choose among them, and then, where that leaves doubt about
// their weights, with them. It takes no seed, effort or number of blocks, so that fits which differ in those have one model.
func (f *fitter) weighAttributes(ctx context.Context) error {
	if len(f.attributes) == 0 || f.weighed != nil {
		return nil
	}
	m := membership.Model{Structure: f.options.Structure}.Prepared(f.graph)
	settings := membership.Settings{Effort: aloneEffort, Threads: f.options.Threads, Deadline: f.deadline(weighingShare)}
	alone, err := f.roughBlocks(ctx, m, settings)
	if err != nil {
		return err
	}
	if settled := f.attributes.Weigh(f.onNodes(alone)); settled || f.weighingCutShort {
		return nil
	}
	m.Attributes, settings.Effort = f.attributeModel(), jointEffort
	if alone.Count > model.FewestBlocks(f.graph) {
		settings.Start = alone.Blocks
	}
	joint, err := f.roughBlocks(ctx, m, settings)
	if err == nil {
		f.attributes.Reweigh(f.onNodes(joint))
	}
	return err
}

// roughBlocks returns what one search finds, or a draw of faint blocks where there are any.
func (f *fitter) roughBlocks(ctx context.Context, m membership.Model, settings membership.Settings) (model.Partition, error) {
	found, err := f.values.Clone().Search(ctx, f.searcher(), m, settings)
	if err != nil {
		return model.Partition{}, err
	}
	m.Values, settings.Start = found.Values, nil
	faint, err := membership.FindFaint(ctx, f.graph, m, found, settings)
	if f.weighingCutShort = found.CutShort; faint == nil {
		return found.Partition, err
	}
	return faint.Partition, nil
}

// attributeModel is nil if no attribute is in use.
func (f *fitter) attributeModel() *model.Attributes {
	if f.copies != nil {
		return f.attributes.Model().OnCopies(f.copies.First)
	}
	return f.attributes.Model()
}

// attributeUses takes the savings from a draw where the blocks are faint, since the partition lacks those.
func (f *fitter) attributeUses(r *Result, faint bool) []AttributeUse {
	if len(f.attributes) == 0 {
		return nil
	}
	p := model.Partition{Blocks: r.Partition, Count: r.Blocks}
	if faint {
		p.Blocks = bulk.Converted[int32](r.Draws[0])
	}
	_, p = f.onNodes(p)
	return f.attributes.Uses(p)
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
