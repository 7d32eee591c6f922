package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The heap may grow between collections by headroomBytes or by leastGCPercent,
// whichever is more. Small runs thus never collect, and large ones, whose heap
// is mostly arrays without pointers, waste little.
const (
	headroomBytes  = 32 << 20
	leastGCPercent = 15
	// Go's smallest heap goal, at 100 percent.
	smallestHeapBytes = 4 << 20
)

// tuneCollector sets the collector's pace, unless the user has.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		paceCollector(0)
	}
}

// paceCollector sets the pace for a heap of the given size, and again after the next collection.
func paceCollector(liveBytes uint64) {
	debug.SetGCPercent(max(leastGCPercent, int(100*headroomBytes/max(liveBytes, smallestHeapBytes))))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		paceCollector(live[0].Value.Uint64())
	}, struct{}{})
}
