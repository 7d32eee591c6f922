package spectral

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/kmeans"
)

// Embed places nodes that connect alike near each other, apart from what their
// blocks already say, and reports whether that is more than noise. Each node takes
// the mean of its neighbours' places again and again, while each block is kept centred
// and the axes uncorrelated. That shows communities and roles alike, and many more
// of them than there are axes.
func (w Walk) Embed(ctx context.Context, labels []uint16, blocks int) (places kmeans.Points, patterned bool) {
	// These are rises in the log length of the means, over that of noise.
	const plateau, faint, strong = 0.005, 0.05, 0.3
	const echoShare = 0.97  // what scaling to length 1 leaves of a small change, on eight axes
	const swingingSteps = 5 // on sparse noise the first steps overshoot
	s := newSubspace(ctx, w, kernel.Lanes)
	echoes, firstSide := s.echoes(), s.nodes-s.SecondSide
	var noise, rise, loudness float64
	signals, byBlock := make([]float64, s.width), newCentring(s, labels, blocks)
	// A pattern starts as one part in √nodes.
	for step := range 2 + int(2.5*math.Log(float64(s.nodes))) {
		// Rows of equal length keep the pattern from gathering on small clumps.
		s.normalise()
		s.step(func(node, degree int) (neighbours, own float32) {
			return 1 / float32(max(degree, 1)), float32(-loudness * echoes[bulk.OneIf(node >= firstSide)])
		})
		byBlock.centre()
		stretch, last := s.orthonormaliseSides(), rise
		if stretch == nil {
			break
		}
		if step == 0 {
			noise = stat.Mean(stretch, nil)
		}
		for axis, x := range stretch {
			signals[axis] = max(math.Expm1(x-noise), plateau)
		}
		// With uneven degrees the rise falls again once the hubs have settled, so its peak counts too.
		rise = stat.Mean(stretch, nil) - noise
		if patterned = patterned || step >= swingingSteps && rise > faint; rise > strong && rise < last+plateau {
			break
		}
		loudness = echoShare / math.Exp(rise)
	}
	s.transform(mat.NewDiagDense(s.width, signals), s.now) // an axis of noise must not steer a clustering
	s.normalise()
	return kmeans.Points{Rows: s.now, Width: s.width}, patterned || slices.Max(signals) > faint
}

// echoes returns how much of its own last place a node of each side hears in a neighbour's: 1/√degree on noise.
// Taking this echo out is the Onsager correction, without which noise would freeze into a pattern.
func (s *subspace) echoes() (bySide [2]float64) {
	farEnds := float64(len(s.Neighbours) >> bulk.OneIf(s.SecondSide > 0))
	for node := range s.nodes {
		hearers := bulk.OneIf(s.SecondSide > 0 && node < s.nodes-s.SecondSide)
		bySide[hearers] += math.Sqrt(float64(len(s.Of(node)))) / farEnds
	}
	return bySide
}

// orthonormaliseSides gives each side axes of its own. Shared ones would hold every pattern twice, once with a side negated.
func (s *subspace) orthonormaliseSides() (stretch []float64) {
	if s.SecondSide == 0 {
		return s.orthonormalise()
	}
	first, second := *s, *s
	first.nodes, second.nodes = s.nodes-s.SecondSide, s.SecondSide
	first.now, second.now = s.now[:first.nodes*s.width], s.now[first.nodes*s.width:]
	stretch, other := first.orthonormalise(), second.orthonormalise()
	if stretch == nil || other == nil {
		return nil
	}
	// A small side's lengths are mostly chance, so each counts by its nodes.
	share := float64(second.nodes) / float64(s.nodes)
	floats.Scale(1-share, stretch)
	floats.AddScaled(stretch, share, other)
	return stretch
}

func (s *subspace) normalise() {
	s.inChunks(func(_ *Multiplier, from, to int) { kernel.Normalise(s.now[from*s.width:to*s.width], s.width) })
}

// centring takes each block's mean out of its nodes' rows, by two sparse products.
type centring struct {
	*subspace
	labels  []int32
	members bulk.Groups
	// pieces cuts the members into batches of one block, whose rows add up to its mean.
	pieces []kernel.SparseRow
	// subtractions holds a row for each node of a chunk, with one entry.
	subtractions []kernel.SparseRow
	parts, means []float32
}

func newCentring(s *subspace, labels []uint16, blocks int) *centring {
	c := &centring{subspace: s, labels: bulk.Converted[int32](labels), members: bulk.GroupByLabel(labels, blocks, s.Pool)}
	end := 0
	for r := range int32(blocks) {
		members := c.members.Members(r)
		for piece := range slices.Chunk(members, RowsPerBatch) {
			end += len(piece)
			c.pieces = append(c.pieces, kernel.SparseRow{End: uint32(end), Sum: 1 / float32(len(members))})
		}
	}
	for i := range s.chunk {
		c.subtractions = append(c.subtractions, kernel.SparseRow{End: uint32(i + 1), Sum: -1, Own: 1})
	}
	c.parts, c.means = make([]float32, len(c.pieces)*s.width), make([]float32, blocks*s.width)
	return c
}

func (c *centring) centre() {
	const piecesPerTask = 16
	c.Pool.Chunks(len(c.pieces), piecesPerTask, func(_, from, to int) {
		left := kernel.Sparse{Rows: c.pieces[from:to], Columns: c.members.Nodes}
		if from > 0 {
			left.First = c.pieces[from-1].End
		}
		kernel.MultiplySparse(c.parts[from*c.width:], &left, c.now, c.width)
	})
	clear(c.means)
	for i, piece := range c.pieces {
		mean := c.means[int(c.labels[c.members.Nodes[piece.End-1]])*c.width:]
		for axis, x := range c.parts[i*c.width:][:c.width] {
			mean[axis] += x
		}
	}
	c.inChunks(func(_ *Multiplier, from, to int) {
		kernel.MultiplySparse(c.now[from*c.width:], &kernel.Sparse{Rows: c.subtractions[:to-from], Columns: c.labels[from:to]}, c.means, c.width)
	})
}
