package model

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/internal/entropy"
	"github.com/netfit/netfit/internal/kernel"
	"github.com/netfit/netfit/internal/model/counts"
	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/random"
)

// shareFactor is the prior of a node's block: the block's share of the nodes,
// times the share of its nodes that are in the node's class of degrees. A block's
// classes have a Dirichlet prior centred on those of all nodes. Its strength, the
// root of the mean block size, steadies small blocks and leaves large ones unbiased.
type shareFactor struct {
	baseFactor
	classOf []uint16 // by node
	classes []nodeClass
	// logProfiles and logPriors hold, at class·blocks + block, the second share and the product.
	logProfiles, logPriors []float32
	members                []int32
	rows                   uint32
}

// nodeClass is a range of degrees on one side.
type nodeClass struct {
	side         uint8
	priorMembers float64
}

func newShareFactor(l *Likelihood) *shareFactor {
	f := &shareFactor{baseFactor: baseFactor{l}, classOf: make([]uint16, l.Net.NodeCount)}
	perNode := 1 / math.Sqrt(float64(l.Net.NodeCount)*float64(len(l.Sides)))
	var numbers [2][degreeRanges]uint16 // plus one
	for node := range int32(l.Net.NodeCount) {
		side := l.Net.Side(node)
		number := &numbers[side][f.degreeRange(l.Net.Ends(node))]
		if *number == 0 {
			f.classes = append(f.classes, nodeClass{side: side})
			*number = uint16(len(f.classes))
		}
		f.classOf[node] = *number - 1
		f.classes[*number-1].priorMembers += perNode
	}
	cells := len(f.classes) * len(l.Sides)
	f.logProfiles, f.logPriors, f.members = make([]float32, cells), make([]float32, cells), make([]int32, cells)
	f.rows = l.table.reserve(len(f.classes))
	f.refresh(counts.Totals{}, nil)
	return f
}

// balanceClasses is the number of ranges for a directed node's share of outgoing edges.
const balanceClasses = 5

// DegreeClasses is above every DegreeClass.
const DegreeClasses = 66

// DegreeClass keeps degrees under 8 apart, and has two classes an octave above that.
func DegreeClass(degree int) int {
	if length := bits.Len(uint(degree)); length > 3 {
		return 2*length + degree>>(length-2)&1
	}
	return degree
}

// degreeRanges covers every degreeRange.
const degreeRanges = DegreeClasses * balanceClasses

// degreeRange groups nodes by degree and, if directed, by balance. The class is a
// joint one: a model that treats out- and in-degree apart counts their common
// part twice, and then gains by sorting nodes into blocks by degree.
func (f *shareFactor) degreeRange(ends [2]int32) int {
	degree := uint64(ends[0] + ends[1])
	if degree == 0 || !f.ByDegree {
		return 0
	}
	class := uint64(DegreeClass(int(degree)))
	if f.Net.Directed {
		class = class*balanceClasses + (uint64(ends[0])*(balanceClasses-1)+degree/2)/degree
	}
	return int(class)
}

// refresh draws each block's classes given its members, or without a stream takes their means.
func (f *shareFactor) refresh(_ counts.Totals, stream *random.Stream) {
	blocks := len(f.Sides)
	clear(f.members)
	for node, block := range f.Labels {
		f.members[int(f.classOf[node])*blocks+int(block)]++
	}
	var base random.Stream
	if stream != nil {
		base = random.Stream(stream.Uint64())
	}
	f.pool.Chunks(blocks, 32, func(_, from, to int) {
		own := &parallel.Private[random.Stream](1)[0]
		*own = base.Fork(uint64(from))
		for r := from; r < to; r++ {
			total := 0.0
			for number, class := range f.classes {
				at, weight := number*blocks+r, class.priorMembers
				if class.side != f.Sides[r] {
					f.logProfiles[at] = Impossible
					continue
				}
				if weight += float64(f.members[at]); f.members[at] > 0 && stream != nil {
					weight = max(distuv.Gamma{Alpha: weight, Beta: 1, Src: own}.Rand(), 1e-12)
				}
				f.logProfiles[at], total = float32(entropy.LogOf(weight)), total+weight
			}
			for at, logTotal := r, float32(math.Log(total)); at < len(f.logProfiles); at += blocks {
				f.logProfiles[at] -= logTotal
			}
		}
	})
}

func (f *shareFactor) set(theta, noise counts.Totals) {
	blocks := len(f.Sides)
	for r, size := range theta.Sizes() {
		logShare := float32(math.Log(size+1) + jitter(noise.Sizes()[r], size+1))
		for at := r; at < len(f.logPriors); at += blocks {
			f.logPriors[at] = f.logProfiles[at] + logShare
		}
	}
	for class := 0; f.table != nil && class < len(f.classes); class++ {
		row := f.table.row(f.table.at(f.rows, int32(class)))
		for padding := copy(row, f.logPriors[class*blocks:][:blocks]); padding < len(row); padding++ {
			row[padding] = Impossible
		}
	}
}

func (f *shareFactor) appendRows(rows []kernel.Term, node int32, _ *counts.Profile) []kernel.Term {
	return append(rows, kernel.Term{Offset: f.table.at(f.rows, int32(f.classOf[node])), Weight: 1})
}

func (f *shareFactor) score(node int32, _ *counts.Profile, block int32) float64 {
	return float64(f.logPriors[int(f.classOf[node])*len(f.Sides)+int(block)])
}
