package simulate

import (
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/internal/random"
)

// PlantedFamilies draws a value given its pair's effect. Counts start at 1, since 0 would be no edge.
func PlantedFamilies() map[string]func(effect float64, source *random.Stream) float64 {
	const countsLogMean = 1.5
	return map[string]func(float64, *random.Stream) float64{
		"gaussian": func(effect float64, source *random.Stream) float64 {
			return effect + rand.New(source).NormFloat64()
		},
		"lognormal": func(effect float64, source *random.Stream) float64 {
			return math.Exp(effect + rand.New(source).NormFloat64())
		},
		"exponential": func(effect float64, source *random.Stream) float64 {
			return -math.Exp(effect) * math.Log(source.Float64())
		},
		"poisson": func(effect float64, source *random.Stream) float64 {
			return 1 + distuv.Poisson{Lambda: math.Exp(countsLogMean + effect), Src: source}.Rand()
		},
		"geometric": func(effect float64, source *random.Stream) float64 {
			return 1 + math.Floor(-math.Log(source.Float64())/math.Log1p(math.Exp(-countsLogMean-effect)))
		},
	}
}

// Plan describes a planted graph with all its parts. A count of 0 leaves a part out.
type Plan struct {
	planted.Spec
	// Values is empty, or names a family.
	Values                                   string
	Layers, NoiseLayers, Windows, Attributes int
	Redrawn, AttributeNoise                  float64
}

// ErrCrowded is the error for blocks that cannot hold their edges.
var ErrCrowded = errors.New("the blocks have no room for the degree")

// Draw returns the graph, and the nodes' blocks in each window, or else once.
func (p Plan) Draw(runner bulk.Runner) (list graph.EdgeList, blocks [][]int32, err error) {
	first, stream := p.Model(), random.Stream(p.Seed)
	list, blocks = first.Nodes(), [][]int32{first.Blocks}
	for window := 1; window < p.Windows; window++ {
		blocks = append(blocks, p.Spec.Redrawn(blocks[window-1], p.Redrawn, stream.Fork(windowKey).Fork(uint64(window))))
	}
	layers, windows := &graph.Column{Name: "layer"}, &graph.Column{Name: "window"}
	for layer := range max(p.Layers, 1) + p.NoiseLayers {
		layers.Levels = append(layers.Levels, strconv.Itoa(layer))
	}
	if p.Layers+p.NoiseLayers > 0 {
		list.Layers = layers
	}
	if p.Windows > 0 {
		list.Windows = windows
	}
	for window, labels := range blocks {
		for layer := range layers.Levels {
			before := len(list.Edges)
			if err := p.drawLayer(runner, &list, labels, layer, window); err != nil {
				return list, nil, err
			}
			for range (len(list.Edges) - before) * bulk.OneIf(list.Layers != nil || list.Windows != nil) {
				layers.Numbers, windows.Numbers = append(layers.Numbers, float64(layer)), append(windows.Numbers, float64(window))
			}
		}
	}
	return list, blocks, runner.Err()
}

// drawLayer adds edges to the list. A layer keeps its propensities, partners and effects from window to window.
func (p Plan) drawLayer(runner bulk.Runner, list *graph.EdgeList, labels []int32, layer, window int) error {
	// The first of each has the plan's own seed.
	fork := func(seed uint64, key, number int) uint64 {
		if number == 0 {
			return seed
		}
		return uint64(random.Stream(seed).Fork(uint64(key)).Fork(uint64(number)))
	}
	spec, valueBlocks := p.Spec, labels
	if spec.Labels, spec.Seed = labels, fork(p.Seed, layerKey, layer); layer >= max(p.Layers, 1) {
		spec.Noise, valueBlocks = 1, make([]int32, len(labels))
	}
	m, part, seed := spec.Model(), graph.EdgeList{Directed: p.Directed}, fork(spec.Seed, edgeKey, window)
	if !m.Compensate(false) {
		return ErrCrowded
	}
	err := DrawEdges(runner, &part, m, int(p.Degree*float64(p.Nodes)/2), seed)
	if err == nil && p.Values != "" {
		err = p.drawValues(runner, &part, valueBlocks, random.Stream(spec.Seed).Fork(effectKey), random.Stream(seed))
	}
	if list.Edges == nil {
		list.Edges, list.Values = part.Edges, part.Values
	} else if list.Edges = append(list.Edges, part.Edges...); part.Values != nil {
		list.Values.Numbers = append(list.Values.Numbers, part.Values.Numbers...)
	}
	return err
}

// DrawAttributes gives each node categories that name its block, or by chance any block of its side.
func (p Plan) DrawAttributes(labels []int32) (all []graph.Attribute) {
	for i := range p.Attributes {
		a := graph.Attribute{Name: "attribute_" + strconv.Itoa(i)}
		for _, block := range p.Spec.Redrawn(labels, p.AttributeNoise, random.Stream(p.Seed).Fork(attributeKey).Fork(uint64(i))) {
			a.Texts = append(a.Texts, "c"+strconv.Itoa(int(block)))
		}
		all = append(all, a)
	}
	return all
}

// drawValues gives each pair of blocks its own standard normal effect.
func (p Plan) drawValues(runner bulk.Runner, list *graph.EdgeList, blockOf []int32, effects, stream random.Stream) error {
	draw := PlantedFamilies()[p.Values]
	return drawValues(runner, list, blockOf, graph.Column{Name: "value"}, stream.Fork(valueKey), func(_, from, to int, source *random.Stream) float64 {
		if !list.Directed && from > to {
			from, to = to, from
		}
		effect := effects.Fork(uint64(from*p.Blocks + to))
		return draw(distuv.UnitNormal.Quantile(effect.Float64()), source)
	})
}
