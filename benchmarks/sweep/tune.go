package sweep

import (
	"cmp"
	"context"
)

const (
	// Tuning tries each power of two between these, times the schedule's step.
	longestStep  = 256
	shortestStep = 1.0 / 4
	// pilots is the number of runs in which a step must reach ε. With one, a step
	// that is too noisy would often win by luck.
	pilots = 3
	// The pilots get firstPasses, and patience times more whenever no step succeeds.
	firstPasses = 2
	patience    = 4
)

// tune returns the step whose slowest pilot reaches ε with the least work, or 1 if none does.
func (t *trial) tune(ctx context.Context, a attempt) (float64, error) {
	best := 0.0
	for limit := firstPasses * t.ends; best == 0 && limit < patience*t.maxWork; limit *= patience {
		a.maxWork = min(limit, t.maxWork)
		for a.step = longestStep; a.step >= shortestStep; a.step /= 2 {
			work, err := t.slowestPilot(ctx, a)
			if err != nil {
				return 0, err
			}
			if work < a.maxWork {
				best, a.maxWork = a.step, work
			}
		}
	}
	return cmp.Or(best, 1), nil
}

// slowestPilot returns the most work that a pilot took, or the limit if one
// missed ε. No pilot has the random numbers of the run that counts.
func (t *trial) slowestPilot(ctx context.Context, a attempt) (float64, error) {
	work := 0.0
	for range pilots {
		a.seed++
		_, cost, err := t.run(ctx, a)
		if err != nil || !cost.Reached {
			return a.maxWork, err
		}
		work = max(work, float64(cost.Work))
	}
	return work, nil
}
