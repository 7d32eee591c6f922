package simulate

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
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

// DrawPlantedValues gives edges values of the named family. Each pair of blocks has its own standard normal effect.
func DrawPlantedValues(runner bulk.Runner, list *graph.EdgeList, blockOf []int32, blocks int, name string, seed uint64) error {
	draw, stream := PlantedFamilies()[name], random.Stream(seed)
	effects := stream.Fork(effectKey)
	return drawValues(runner, list, blockOf, graph.Column{Name: "value"}, stream.Fork(valueKey), func(_, from, to int, source *random.Stream) float64 {
		if !list.Directed && from > to {
			from, to = to, from
		}
		effect := effects.Fork(uint64(from*blocks + to))
		return draw(distuv.UnitNormal.Quantile(effect.Float64()), source)
	})
}
