package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// The heap may grow between collections by headroomBytes or by leastGCPercent,
// whichever is more. Small runs thus never collect, and large ones, whose heap
// is mostly arrays without pointers, waste little.
const (
	headroomBytes  = 24 << 20
	leastGCPercent = 15
	// Go's smallest heap goal, at 100 percent.
	smallestHeapBytes = 4 << 20
)

// pacingInterval is how often the heap is looked at. A cleanup function would need no
// timer, but on busy cores it runs long after its collection.
const pacingInterval = 10 * time.Millisecond

// tuneCollector keeps the collector's pace in step with the heap, unless the user has set one.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	percent := gcPercent(0)
	debug.SetGCPercent(percent)
	go func() {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(pacingInterval) {
			metrics.Read(live)
			if next := gcPercent(live[0].Value.Uint64()); next != percent {
				percent = next
				debug.SetGCPercent(percent)
			}
		}
	}()
}

func gcPercent(liveBytes uint64) int {
	return max(leastGCPercent, int(100*headroomBytes/max(liveBytes, smallestHeapBytes)))
}
