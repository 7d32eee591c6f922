package sweep

import "cmp"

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

// pilot says what an attempt costs.
type pilot func(attempt) (Cost, error)

// tune returns the step whose slowest pilot reaches ε with the least work, or 1 if none does.
func (run pilot) tune(a attempt, ends, longest float64) (float64, error) {
	best, maxWork := 0.0, a.maxWork
	for limit := firstPasses * ends; best == 0 && limit < patience*maxWork; limit *= patience {
		a.maxWork = min(limit, maxWork)
		for a.step = longest; a.step >= shortestStep; a.step /= 2 {
			work, err := run.slowest(a)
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

// slowest returns the most work that a pilot took, or the limit if one
// missed ε. No pilot has the random numbers of the run that counts.
func (run pilot) slowest(a attempt) (float64, error) {
	work := 0.0
	for range pilots {
		a.seed++
		cost, err := run(a)
		if err != nil || !cost.Reached {
			return a.maxWork, err
		}
		work = max(work, float64(cost.Work))
	}
	return work, nil
}
