package parallel

import (
	"slices"
	"testing"
	"time"
)

func TestEveryItemRunsOnceInEachRound(t *testing.T) {
	for _, pool := range []*Pool{nil, NewPool(1), NewPool(0)} {
		visits, byWorker := make([]int, 1001), make([]int, pool.Workers())
		const rounds = 300
		for round := range rounds {
			if round == rounds/2 {
				time.Sleep(20 * time.Millisecond) // lets the workers fall asleep
			}
			pool.Chunks(len(visits), 1+round, func(worker, from, to int) {
				for item := from; item < to; item++ {
					visits[item]++
					byWorker[worker]++
				}
			})
		}
		total := 0
		for _, items := range byWorker {
			total += items
		}
		if slices.Min(visits) != rounds || slices.Max(visits) != rounds || total != rounds*len(visits) {
			t.Errorf("%d workers: from %d to %d visits, %d in all", pool.Workers(), slices.Min(visits), slices.Max(visits), total)
		}
		if pool != nil {
			pool.Close()
		}
	}
}

func TestAJobBesideIsDoneOnceWhenWaitedFor(t *testing.T) {
	for _, threads := range []int{0, 1} {
		runs := 0
		wait := Beside(threads, func() { runs++ })
		wait()
		if wait(); runs != 1 {
			t.Errorf("under a limit of %d threads the job ran %d times", threads, runs)
		}
	}
}
