package reading

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/netfit/netfit/io/read"
)

var (
	python = flag.String("python", "python3", "a Python that has igraph and networkit")
	edges  = flag.Int("edges", 10_000_000, "the lines of the files in Peers and Memory")
	load   = flag.String("load", "", "read this file, print what it cost and exit")
)

// TestMain lets each measurement have a process of its own, with a cold heap.
func TestMain(m *testing.M) {
	if flag.Parse(); *load == "" {
		os.Exit(m.Run())
	}
	start := time.Now()
	g, _, err := read.File(context.Background(), *load, read.Options{})
	if err != nil {
		log.Fatal(err)
	}
	seconds := time.Since(start).Seconds()
	runtime.GC()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	fmt.Println(seconds, peakMemory(), heap.HeapAlloc)
	runtime.KeepAlive(g)
}

// peakMemory returns the most bytes that were resident, or NaN outside Linux.
func peakMemory() float64 {
	status, _ := os.ReadFile("/proc/self/status")
	_, line, _ := bytes.Cut(status, []byte("VmHWM:"))
	kilobytes := math.NaN()
	_, _ = fmt.Sscan(string(line), &kilobytes)
	return 1024 * kilobytes
}

func scanOutput(b *testing.B, command *exec.Cmd, into ...any) {
	command.Stderr = os.Stderr
	output, err := command.Output()
	if err == nil {
		_, err = fmt.Sscan(string(output), into...)
	}
	if err != nil {
		b.Fatal(err)
	}
}

type cost struct{ seconds, peak, kept float64 }

// measure returns the least cost over the given number of runs.
func measure(b *testing.B, path string, runs int) cost {
	least := cost{math.Inf(1), math.Inf(1), math.Inf(1)}
	for range runs {
		var c cost
		scanOutput(b, exec.Command(os.Args[0], "-load", path), &c.seconds, &c.peak, &c.kept)
		least = cost{min(least.seconds, c.seconds), min(least.peak, c.peak), min(least.kept, c.kept)}
	}
	b.ReportMetric(0, "ns/op")
	return least
}

func BenchmarkPeers(b *testing.B) {
	for _, ids := range []string{"numbers", "names"} {
		b.Run(ids, func(b *testing.B) {
			path := create(b, ids+".txt", *edges)
			own, fastest := measure(b, path, 1).seconds, math.Inf(1)
			b.ReportMetric(own, "netfit-s")
			for _, tool := range []string{"igraph", "networkit"} {
				var seconds float64
				scanOutput(b, exec.Command(*python, "peers.py", tool, ids, path), &seconds)
				b.ReportMetric(seconds, tool+"-s")
				fastest = min(fastest, seconds)
			}
			b.ReportMetric(fastest/own, "times-faster")
		})
	}
}

func BenchmarkMemory(b *testing.B) {
	for _, ids := range []string{"numbers", "names"} {
		b.Run(ids, func(b *testing.B) {
			c := measure(b, create(b, ids+".txt", *edges), 1)
			b.ReportMetric(c.seconds, "s")
			b.ReportMetric(c.peak/float64(*edges), "peak-B/edge")
			b.ReportMetric(c.kept/float64(*edges), "kept-B/edge")
		})
	}
}

// BenchmarkGrowth compares a million edges, about what a sheet can hold, with a tenth of that.
func BenchmarkGrowth(b *testing.B) {
	const runs = 3
	for _, name := range slices.Sorted(maps.Keys(writers())) {
		b.Run(name, func(b *testing.B) {
			small, large := measure(b, create(b, name, 100_000), runs), measure(b, create(b, name, 1_000_000), runs)
			b.ReportMetric(large.seconds, "s")
			b.ReportMetric(large.peak/1e6, "MB")
			b.ReportMetric(large.seconds/small.seconds, "time-ratio")
			b.ReportMetric(large.peak/small.peak, "memory-ratio")
		})
	}
}

// BenchmarkSmall is the share of reading in the run of a typical file.
func BenchmarkSmall(b *testing.B) {
	for _, name := range []string{"numbers.txt", "names.txt", "values.csv"} {
		b.Run(name, func(b *testing.B) {
			path := create(b, name, 20_000)
			for b.Loop() {
				if _, _, err := read.File(b.Context(), path, read.Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
