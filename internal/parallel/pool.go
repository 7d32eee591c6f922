// Package parallel runs short rounds of independent tasks on a fixed set of threads.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/netfit/netfit/internal/kernel"
)

// An idle worker polls this often before it sleeps. Rounds last tens of
// microseconds, which is about what waking a sleeping thread costs.
const (
	pollsPerYield = 1 << 8
	yieldsToSleep = 1 << 6
)

// Pool is a set of workers. One goroutine at a time may use it, and a task
// must not use its own pool. A nil Pool runs every task on the caller.
type Pool struct {
	workers  int
	current  atomic.Pointer[round]
	sleepers atomic.Int32
	closing  atomic.Bool
	wake     chan struct{}
	closed   chan struct{}
}

type round struct {
	do    func(worker, task int)
	tasks int64
	// Each worker has a share of the tasks, which it takes before it helps with
	// the others. So it meets the same data round after round, still in its cache.
	taken []counter
	done  counter
}

// counter has a cache line to itself.
type counter struct {
	_ [56]byte
	atomic.Int64
}

// Threads returns how many a limit allows. Zero means one for each core.
func Threads(limit int) int {
	if cores := runtime.GOMAXPROCS(0); limit <= 0 || limit > cores {
		return cores
	}
	return limit
}

// NewPool starts a pool of at most the given number of threads, the caller's
// among them. Zero means one for each core. Close it after use.
func NewPool(threads int) *Pool {
	threads = Threads(threads)
	p := &Pool{workers: threads, wake: make(chan struct{}, threads), closed: make(chan struct{})}
	for worker := 1; worker < threads; worker++ {
		go p.serve(worker)
	}
	return p
}

// Close ends the pool's workers.
func (p *Pool) Close() {
	p.closing.Store(true)
	close(p.closed)
}

// Workers returns the number of workers, for sizing their scratch space.
func (p *Pool) Workers() int {
	if p == nil {
		return 1
	}
	return p.workers
}

// Run calls do for each task in [0, tasks) and waits for all of them. Which
// worker takes a task is left to chance, so results must not depend on it.
func (p *Pool) Run(tasks int, do func(worker, task int)) {
	if p.Workers() == 1 || tasks <= 1 {
		for task := range tasks {
			do(0, task)
		}
		return
	}
	r := &round{do: do, tasks: int64(tasks), taken: make([]counter, p.workers)}
	p.current.Store(r)
	for range p.sleepers.Load() {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
	r.work(0)
	for polls := 1; r.done.Load() < r.tasks; polls++ {
		if kernel.Pause(); polls%pollsPerYield == 0 {
			runtime.Gosched()
		}
	}
	p.current.Store(nil)
}

// Chunks cuts [0, n) into ranges of the given size and runs each as a task.
// The cuts do not depend on the number of workers.
func (p *Pool) Chunks(n, size int, do func(worker, from, to int)) {
	p.Run((n+size-1)/size, func(worker, task int) {
		do(worker, task*size, min(n, (task+1)*size))
	})
}

func (r *round) work(worker int) {
	done := int64(0)
	for turn := range r.taken {
		owner, workers := int64((worker+turn)%len(r.taken)), int64(len(r.taken))
		first, end := owner*r.tasks/workers, (owner+1)*r.tasks/workers
		for task := first + r.taken[owner].Add(1) - 1; task < end; task = first + r.taken[owner].Add(1) - 1 {
			r.do(worker, int(task))
			done++
		}
	}
	r.done.Add(done)
}

func (p *Pool) serve(worker int) {
	var last *round
	fresh := func() bool {
		r := p.current.Load()
		return r != nil && r != last
	}
	for polls := 1; ; polls++ {
		if r := p.current.Load(); r != nil && r != last {
			r.work(worker)
			last, polls = r, 0
			continue
		}
		if kernel.Pause(); polls%pollsPerYield != 0 {
			continue
		}
		if polls < pollsPerYield*yieldsToSleep && !p.closing.Load() {
			runtime.Gosched()
			continue
		}
		polls = 0
		p.sleepers.Add(1)
		if !fresh() {
			last = nil // lets the finished round's memory go
			select {
			case <-p.wake:
			case <-p.closed:
				return
			}
		}
		p.sleepers.Add(-1)
	}
}

// Beside starts a job that fills the gaps in a pool's rounds, and returns the function that waits for it.
// Under a limit that leaves cores to others, that function does the job instead.
func Beside(threads int, job func()) (wait func()) {
	wait = sync.OnceFunc(job)
	if Threads(threads) == runtime.GOMAXPROCS(0) {
		go wait()
	}
	return wait
}
