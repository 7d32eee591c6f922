package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func TestKinds(t *testing.T) {
	const size = 20
	for name, c := range map[string]struct {
		joined func(from, to int) bool
		want   []kind
		words  string
	}{
		"two cliques and a bridge": {
			func(from, to int) bool { return from/size == to/size || from == size-1 && to == size },
			[]kind{community, community}, "Both are communities (linking mostly inside). Of the edges, over 99% stay within a block, against 50%",
		},
		"a clique with leaves": {
			func(from, to int) bool { return to < size || from < size && (to-from)%2 == 0 && from%5 > 0 && to%4 < 3 },
			[]kind{core, periphery}, "Of these, 1 is a core (the centre of a periphery) and 1 is a periphery",
		},
		"two sides": {
			func(from, to int) bool { return from/size != to/size },
			[]kind{side, side}, "Of the edges, 0% stay within a block, against 50%",
		},
		"no pattern": {
			func(from, to int) bool { return (from+to)%3 == 0 },
			[]kind{unclear, unclear}, "Both are of no clear kind.",
		},
	} {
		r := fitted(t, build(t, numbered(2*size, c.joined)), sbm.Options{Blocks: 2, Fixed: runsOf(2*size, size)})
		if got := kindsOf(r); !slices.Equal(got, c.want) {
			t.Errorf("%s: kinds %v, want %v", name, got, c.want)
		}
		if summary := summarise(r, describeBlocks(r), Options{}); !strings.Contains(summary, c.words) {
			t.Errorf("%s: the summary lacks %q:\n%s", name, c.words, summary)
		}
	}
}

func kindsOf(r *sbm.Result) (kinds []kind) {
	for _, b := range describeBlocks(r) {
		kinds = append(kinds, b.kind)
	}
	return kinds
}

func TestNoiseHasNoKind(t *testing.T) {
	for _, structure := range []sbm.Structure{sbm.DegreeCorrected, sbm.Plain, sbm.Assortative} {
		for _, degree := range []float64{3, 6, 20} {
			for _, blocks := range []int{2, 5} {
				g, _ := planted.Spec{Nodes: 300, Blocks: 1, Degree: degree}.Graph()
				r := fitted(t, g, sbm.Options{Blocks: blocks, Structure: structure})
				if summary := summarise(r, describeBlocks(r), Options{}); strings.Contains(summary, "linked at random") {
					t.Errorf("%s, degree %v: noise is set against chance:\n%s", structure, degree, summary)
				}
				kinds := kindsOf(r)
				if slices.ContainsFunc(kinds, func(k kind) bool { return k != unclear && k != noKind && k != isolated }) {
					t.Errorf("%s, degree %v: blocks forced on noise have the kinds %v", structure, degree, kinds)
				}
			}
		}
	}
}

func TestCommunitiesKeepTheirEdges(t *testing.T) {
	r := fitted(t, readSample(t, "lesmis.csv", read.Options{}), sbm.Options{})
	inside, ends := make([]int, r.Blocks), make([]int, r.Blocks)
	for node, block := range r.Block {
		for _, other := range r.Graph.Out(node) {
			if ends[block]++; r.Block[other] == block {
				inside[block]++
			}
		}
	}
	kinds := kindsOf(r)
	for block, k := range kinds {
		if k == community && 2*inside[block] < ends[block] {
			t.Errorf("community %d has %d of its %d edge ends inside", block, inside[block], ends[block])
		}
	}
	if !slices.Contains(kinds, community) {
		t.Errorf("no block is a community: %v", kinds)
	}
}

func TestLonersAreIsolated(t *testing.T) {
	r := resultOf(build(t, numbered(10, func(_, to int) bool { return to < 5 })), runsOf(10, 5))
	if kinds := kindsOf(r); kinds[1] != isolated {
		t.Errorf("the kinds are %v", kinds)
	}
}

func TestPartnerCountsBothDirections(t *testing.T) {
	var rows []sbm.Pair
	for _, p := range []sbm.Pair{{From: 0, To: 1, Edges: 5}, {From: 0, To: 2, Edges: 3}, {From: 2, To: 0, Edges: 4}} {
		p.Value = float64(p.Edges)
		rows = append(rows, p, p) // two parameters
	}
	blocks := make([]block, 3)
	findPartners(rows, blocks)
	if b := blocks[0]; b.partner != 2 || b.partnerEdges != 7 || b.withPartner.Value != 4 {
		t.Errorf("block 0 shares %d edges with its partner %d, at %v; want 7 with 2, at 4", b.partnerEdges, b.partner, b.withPartner.Value)
	}
}
