package bulk

import (
	"iter"
	"math/bits"
	"slices"
)

type pair = struct{ From, To int32 }

// Pair is a sort key: From, then To, each taken as unsigned.
type Pair interface{ ~pair }

const (
	digitBits    = 11      // of one counting pass; its counters stay in the first cache
	splitBits    = 10      // at most, of the pass that cuts the input into buckets
	bucketTarget = 1 << 13 // pairs in a bucket, so that it is sorted in the second cache
	shortRun     = 48      // below this, insertion beats counting
	splitTasks   = 64
)

// Key returns a pair as one number, in the order of Sort.
func Key[P Pair](p P) uint64 {
	return uint64(uint32(pair(p).From))<<32 | uint64(uint32(pair(p).To))
}

// run is a stretch of pairs with their tags, if they have any.
type run[P Pair] struct {
	pairs []P
	tags  []int32
}

func (r run[P]) slice(from, to int) run[P] {
	if r.tags == nil {
		return run[P]{pairs: r.pairs[from:to]}
	}
	return run[P]{r.pairs[from:to], r.tags[from:to]}
}

// digit is a stretch of a key's bits, counted once the gap between To and From is closed.
type digit struct{ toBits, shift, width uint }

func (d digit) of(p pair) uint32 {
	key := uint64(uint32(p.From))<<(d.toBits&63) | uint64(uint32(p.To))
	return uint32(key>>(d.shift&63)) & (1<<(d.width&31) - 1)
}

// Sort orders pairs by a stable radix sort, and moves tags, unless nil, with them.
func Sort[P Pair](r Runner, pairs []P, tags []int32) error {
	all := run[P]{pairs, tags}
	if len(pairs) <= shortRun {
		all.insertionSort()
		return nil
	}
	varying, sorted, err := survey(r, pairs)
	if sorted || err != nil {
		return err
	}
	spare := run[P]{pairs: make([]P, len(pairs))}
	if tags != nil {
		spare.tags = make([]int32, len(tags))
	}
	if len(pairs) <= ChunkSize {
		all.sortInto(all, spare, varying)
		return nil
	}
	top := varying
	top.width = min(splitBits, varying.width, uint(bits.Len(uint(len(pairs)/bucketTarget))))
	varying.width -= top.width
	top.shift = varying.width
	bounds, err := all.split(r, spare, top)
	if err != nil {
		return err
	}
	return r.Run(len(bounds)-1, func(_, b int) {
		from, to := spare.slice(bounds[b], bounds[b+1]), all.slice(bounds[b], bounds[b+1])
		from.sortInto(to, to, varying)
	})
}

// survey finds the low bits in which keys differ, and whether they are in order.
func survey[P Pair](r Runner, pairs []P) (varying digit, sorted bool, err error) {
	type summary struct{ set, differ, descents uint64 }
	chunks := make([]summary, ChunkCount(len(pairs)))
	err = r.Chunks(len(pairs), func(chunk, from, to int) {
		var s summary
		last := Key(pairs[max(from-1, 0)])
		for _, p := range pairs[from:to] {
			key := Key(p)
			_, descent := bits.Sub64(key, last, 0)
			s = summary{s.set | key, s.differ | (key ^ last), s.descents + descent}
			last = key
		}
		chunks[chunk] = s
	})
	var all summary
	for _, s := range chunks {
		all = summary{all.set | s.set, all.differ | s.differ, all.descents + s.descents}
	}
	varying.toBits = uint(bits.Len32(uint32(all.set)))
	varying.width = uint(bits.Len64(all.differ>>32<<varying.toBits | all.differ&(1<<32-1)))
	return varying, all.descents == 0, err
}

// split moves the run into buckets by one digit, in parallel, and returns their bounds.
func (r run[P]) split(runner Runner, into run[P], d digit) ([]int, error) {
	tasks := min(splitTasks, ChunkCount(len(r.pairs)))
	share := func(task int) run[P] { return r.slice(len(r.pairs)*task/tasks, len(r.pairs)*(task+1)/tasks) }
	places := make([]counters, tasks)
	if err := runner.Run(tasks, func(_, task int) { share(task).count(d, &places[task]) }); err != nil {
		return nil, err
	}
	bounds := make([]int, 1<<d.width+1)
	total := uint32(0)
	for bucket := range 1 << d.width {
		for task := range places {
			places[task][bucket], total = total, total+places[task][bucket]
		}
		bounds[bucket+1] = int(total)
	}
	return bounds, runner.Run(tasks, func(_, task int) { share(task).scatter(into, d, &places[task]) })
}

// sortInto sorts the run by its varying bits. The result is either the run itself or the spare.
func (r run[P]) sortInto(result, spare run[P], varying digit) {
	if len(r.pairs) <= shortRun {
		r.insertionSort()
		varying.width = 0
	}
	for passes := (varying.width + digitBits - 1) / digitBits; passes > 0; passes-- {
		d := varying
		d.width /= passes
		var places counters
		r.count(d, &places)
		if !slices.Contains(places[:1<<d.width], uint32(len(r.pairs))) {
			total := uint32(0)
			for i, count := range places[:1<<d.width] {
				places[i], total = total, total+count
			}
			r.scatter(spare, d, &places)
			r, spare = spare, r
		}
		varying.shift += d.width
		varying.width -= d.width
	}
	if len(r.pairs) > 0 && &r.pairs[0] != &result.pairs[0] {
		copy(result.pairs, r.pairs)
		copy(result.tags, r.tags)
	}
}

type counters [1 << digitBits]uint32

func (r run[P]) count(d digit, counts *counters) {
	for _, p := range r.pairs {
		counts[d.of(pair(p))%(1<<digitBits)]++
	}
}

func (r run[P]) scatter(into run[P], d digit, places *counters) {
	for i, p := range r.pairs {
		place := &places[d.of(pair(p))%(1<<digitBits)]
		into.pairs[*place] = p
		if r.tags != nil {
			into.tags[*place] = r.tags[i]
		}
		*place++
	}
}

func (r run[P]) insertionSort() {
	for i := 1; i < len(r.pairs); i++ {
		for j := i; j > 0 && Key(r.pairs[j]) < Key(r.pairs[j-1]); j-- {
			r.pairs[j], r.pairs[j-1] = r.pairs[j-1], r.pairs[j]
			if r.tags != nil {
				r.tags[j], r.tags[j-1] = r.tags[j-1], r.tags[j]
			}
		}
	}
}

// Ties yields the bounds of each stretch of two or more equal pairs.
func Ties[P Pair](pairs []P) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; from < len(pairs); from, to = to, to+1 {
			for to < len(pairs) && pairs[to] == pairs[from] {
				to++
			}
			if to-from > 1 && !yield(from, to) {
				return
			}
		}
	}
}

// Distinct sorts pairs, and returns the different ones and the place among those of each pair as it was given.
func Distinct[P Pair](pairs []P) (distinct []P, places []int32) {
	order, places := Indices(len(pairs)), make([]int32, len(pairs))
	_ = Sort(Runner{}, pairs, order) // the runner has no context, and so no errors
	distinct = pairs[:0]
	for i, p := range pairs {
		if i == 0 || Key(p) != Key(distinct[len(distinct)-1]) {
			distinct = append(distinct, p)
		}
		places[order[i]] = int32(len(distinct) - 1)
	}
	return distinct, places
}
