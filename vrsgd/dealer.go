package vrsgd

import (
	"math/rand/v2"
	"slices"
)

// dealer draws batches stratified by class. It deals each class like a
// shuffled deck, so that every item has its turn.
type dealer struct {
	schedule     Schedule
	units        float64
	decks        [][]int32
	dealt, picks []int
	batch        []Item
	work         int64
	// fixed, unless nil, holds the batches of a sweep, which are dealt in turn.
	fixed [][]Item
	turn  int
}

func newDealer(s Schedule) *dealer {
	d := &dealer{schedule: s, units: s.Units(), dealt: make([]int, len(s.Classes))}
	for _, members := range s.members {
		d.decks = append(d.decks, slices.Clone(members))
	}
	return d
}

// deal draws size(class)·scale items from each class, on average.
func (d *dealer) deal(size func(*Class) float64, scale float64, rng *rand.Rand) []Item {
	if d.fixed != nil {
		d.turn++
		d.work += int64(d.units) / int64(len(d.fixed))
		return d.fixed[(d.turn-1)%len(d.fixed)]
	}
	d.batch = d.batch[:0]
	owed := rng.Float64()
	for c, deck := range d.decks {
		expected := min(size(&d.schedule.Classes[c])*scale, float64(len(deck)))
		owed += expected
		count := min(int(owed), len(deck))
		owed -= float64(count)
		if d.dealt[c]+count > len(deck) {
			d.dealt[c] = 0
		}
		weight := float64(len(deck)) / (expected * d.units)
		// The picks come first and the degrees last, so that a large deck's cache misses overlap.
		d.picks = d.picks[:0]
		for i := range count {
			d.picks = append(d.picks, i+rng.IntN(len(deck)-d.dealt[c]-i))
		}
		rest := deck[d.dealt[c]:]
		for i, pick := range d.picks {
			rest[i], rest[pick] = rest[pick], rest[i]
			d.batch = append(d.batch, Item{int(rest[i]), weight})
		}
		d.dealt[c] += count
	}
	for _, item := range d.batch {
		d.work += int64(d.schedule.degree(item.Index))
	}
	return d.batch
}

// dealOnce shares each class evenly among the batches of a sweep. Each lists its
// items in ascending order, which is the order of their data in memory.
func (d *dealer) dealOnce(batches int, rng *rand.Rand) {
	var batchOf []uint8 // plus one
	for _, deck := range d.decks {
		batchOf = append(batchOf, make([]uint8, max(0, int(deck[len(deck)-1])+1-len(batchOf)))...)
		for run := range slices.Chunk(deck, batches) {
			first := rng.IntN(batches)
			for i, item := range run {
				batchOf[item] = uint8(1 + (first+i)%batches)
			}
		}
	}
	d.decks, d.fixed = nil, make([][]Item, batches)
	for i := range d.fixed {
		d.fixed[i] = make([]Item, 0, len(batchOf)/batches+len(d.schedule.Classes))
	}
	for item, batch := range batchOf {
		if batch > 0 {
			d.fixed[batch-1] = append(d.fixed[batch-1], Item{item, float64(batches) / d.units})
		}
	}
}
