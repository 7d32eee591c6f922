package louvain

import (
	"slices"
	"testing"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// The graph is large enough for its first level to be shared out in rounds.
func TestClustersFollowCommunitiesAndKeepTheirTotals(t *testing.T) {
	g, truth := planted.Spec{Nodes: 6000, Blocks: 100, Degree: 20, Noise: 0.05, Seed: 1}.Graph()
	pool, stream := parallel.NewPool(2), random.Stream(1)
	defer pool.Close()
	c, clusterOf := New(counts.NewNetwork(g, nil), pool), bulk.Indices(g.NodeCount())
	for range 3 {
		bulk.Relabel(clusterOf, c.Join(4, 3, &stream))
		clusters := int(slices.Max(clusterOf)) + 1
		volumes, inner := make([]float32, clusters), make([]int32, clusters)
		for node, cluster := range clusterOf {
			for _, other := range g.Out(node) {
				if volumes[cluster]++; clusterOf[other] == cluster {
					inner[cluster]++
				}
			}
		}
		if !slices.Equal(volumes, c.Volumes()) || !slices.Equal(inner, c.InnerEnds()) {
			t.Fatalf("the totals of %d clusters differ from a recount", clusters)
		}
	}
	pairs := map[[2]int32]bool{}
	for node, cluster := range clusterOf {
		pairs[[2]int32{cluster, truth[node]}] = true
	}
	if len(c.Volumes()) != 100 || len(pairs) != 100 {
		t.Errorf("%d clusters cut the 100 communities into %d parts", len(c.Volumes()), len(pairs))
	}
}
