package sbm_test

import (
	"strings"
	"testing"

	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

func TestComparePrefersTheModelThatMadeTheGraph(t *testing.T) {
	for name, c := range map[string]struct {
		spec    planted.Spec
		models  int
		want    sbm.Structure
		verdict string
	}{
		"uneven communities": {planted.Spec{Blocks: 12, Noise: 0.2, Tail: 1.8}, 5, sbm.Assortative, "describes the data best"},
		"even roles":         {planted.Spec{Shape: planted.Roles, Blocks: 8, Noise: 0.1}, 5, sbm.Plain, "plain model"},
		// With few blocks, a nested plain model codes the degrees more briefly by splitting each block.
		"directed and uneven": {
			planted.Spec{Shape: planted.Roles, Blocks: 30, Noise: 0.1, Tail: 1.8, Directed: true}, 4, sbm.DegreeCorrected, "degree-corrected model",
		},
		"random with sides": {planted.Spec{Shape: planted.Bipartite, Blocks: 2, Noise: 1}, 4, sbm.Plain, "single block for each side"},
		"random":            {planted.Spec{Blocks: 1, Noise: 1}, 5, sbm.Plain, "single block"},
	} {
		c.spec.Nodes, c.spec.Degree, c.spec.Seed = 600, 16, 1
		g, _ := c.spec.Graph()
		got, err := sbm.Compare(t.Context(), g, sbm.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if len(got.Models) != c.models || got.Models[0].Structure != c.want || !strings.Contains(got.Verdict, c.verdict) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
