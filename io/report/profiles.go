package report

import (
	"github.com/netfit/netfit/sbm"
)

// maxProfileBytes bounds the profiles together.
const maxProfileBytes = 400_000

// profile is what the fit estimates of one attribute, or of the features, in each block.
type profile struct {
	Name string `json:"name"`
	// Numeric reports whether the estimates are means, and not the shares of values.
	Numeric  bool `json:"numeric"`
	Features bool `json:"features"`
	// Used reports whether it informed the blocks.
	Used bool `json:"used"`
	// Keys holds each estimate's block and the length of its value, and ValueBytes the values, end to end.
	Keys       integers `json:"keys"`
	ValueBytes []byte   `json:"valueBytes"`
	Estimates  reals    `json:"estimates"`
}

// listProfiles also returns the number of blocks that there was room for.
func listProfiles(r *sbm.Result) (profiles []profile, blocks int, err error) {
	if len(r.Attributes) == 0 {
		return nil, r.Blocks, nil
	}
	places := map[string]int{}
	for place, a := range r.Attributes {
		places[a.Name] = place
		profiles = append(profiles, profile{Name: clip(a.Name), Numeric: a.Kind == sbm.NumberAttribute, Features: a.Kind == sbm.FeatureAttribute, Used: a.Strength > 0})
	}
	shares, err := r.AttributeShares()
	bytes := 0
	for i, share := range shares {
		if bytes > maxProfileBytes && share.Block != shares[i-1].Block {
			return profiles, share.Block, err
		}
		p, value := &profiles[places[share.Attribute]], clip(share.Value)
		bytes -= p.size()
		p.Keys.add(share.Block, len(value))
		p.ValueBytes = append(p.ValueBytes, value...)
		p.Estimates.addEstimate(share.Estimate)
		bytes += p.size()
	}
	return profiles, r.Blocks, err
}

func (p *profile) size() int { return pageBytes(p.Keys, p.ValueBytes, p.Estimates) }
