// Package bulk makes cancellable parallel passes over long arrays, and sorts pairs of integers.
package bulk

import (
	"context"
	"slices"

	"github.com/netfit/netfit/internal/parallel"
)

// ChunkSize is the number of items in one task of a pass.
const ChunkSize = 1 << 15

// Runner runs tasks on a pool until its context ends. After an error, what the
// tasks were writing is incomplete. The zero Runner runs on the caller.
type Runner struct {
	pool *parallel.Pool
	ctx  context.Context
}

// NewRunner returns a Runner for the length of one job.
func NewRunner(ctx context.Context, pool *parallel.Pool) Runner { return Runner{pool, ctx} }

// Workers returns the number of tasks that may run at once.
func (r Runner) Workers() int { return r.pool.Workers() }

// Err returns the context's error.
func (r Runner) Err() error {
	if r.ctx == nil {
		return nil
	}
	return r.ctx.Err()
}

// Run calls do for each task in [0, tasks).
func (r Runner) Run(tasks int, do func(worker, task int)) error {
	r.pool.Run(tasks, func(worker, task int) {
		if r.Err() == nil {
			do(worker, task)
		}
	})
	return r.Err()
}

// Chunks calls do for each range of ChunkSize items in [0, n).
func (r Runner) Chunks(n int, do func(chunk, from, to int)) error {
	return r.Run(ChunkCount(n), func(_, chunk int) {
		do(chunk, chunk*ChunkSize, min(n, (chunk+1)*ChunkSize))
	})
}

// ChunkCount returns the number of ranges into which Chunks cuts n items.
func ChunkCount(n int) int { return (n + ChunkSize - 1) / ChunkSize }

// Indices returns 0, 1, …, n-1.
func Indices(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}

// Pick returns the items at the given places, or nil if items is nil. It is
// incomplete if the runner's context has ended.
func Pick[T any](r Runner, items []T, places []int32) []T {
	if items == nil {
		return nil
	}
	picked := make([]T, len(places))
	_ = r.Chunks(len(places), func(_, from, to int) {
		for i := from; i < to; i++ {
			picked[i] = items[places[i]]
		}
	})
	return picked
}

// Resized returns s with length n and any contents, reusing its storage if it can.
func Resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Zeroed returns n zeros, in the storage of s if it can. It writes them even to fresh
// memory, where a page that is read first faults twice, and the second time stalls every thread.
func Zeroed[T any](s []T, n int) []T {
	s = Resized(s, n)
	clear(s)
	return s
}

// Converted returns a copy of some labels in another type.
func Converted[To, From int | int32 | uint16](labels []From) []To {
	converted := make([]To, len(labels))
	for i, label := range labels {
		converted[i] = To(label)
	}
	return converted
}

// Relabel replaces each label by the one that to holds for it.
func Relabel[L int32 | uint16](labels []L, to []int32) {
	for i, label := range labels {
		labels[i] = L(to[label])
	}
}

// CountDistinct returns the number of different labels that are not negative.
func CountDistinct(labels []int32) int { return len(Renumber(slices.Clone(labels))) }

// Renumber numbers labels from 0 in order of appearance, and returns the label
// that each number stands for. Negative labels stay as they are.
func Renumber(labels []int32) (originals []int32) {
	// Both hold each number plus one. Most labels are small, and spare the map.
	most := int32(0)
	for _, label := range labels {
		most = max(most, label)
	}
	small, large := make([]int32, min(len(labels), int(most)+1, 1<<16)), map[int32]int32{}
	for i, label := range labels {
		if label < 0 {
			continue
		}
		var number int32
		if int(label) < len(small) {
			number = small[label]
		} else {
			number = large[label]
		}
		if number == 0 {
			originals = append(originals, label)
			if number = int32(len(originals)); int(label) < len(small) {
				small[label] = number
			} else {
				large[label] = number
			}
		}
		labels[i] = number - 1
	}
	return originals
}
