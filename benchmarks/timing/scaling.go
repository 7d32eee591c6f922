package main

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
)

// chosenGraph returns the file of -graph, or else writes a planted one.
func (b *bench) chosenGraph() (string, error) {
	if b.graph != "" {
		return b.graph, nil
	}
	return b.writePlanted(b.communities(b.edges))
}

func (b *bench) effort() error {
	path, err := b.chosenGraph()
	if err != nil {
		return err
	}
	usual, err := b.timeFit(path)
	if err != nil {
		return err
	}
	printRow("%d edges\n%7s %9s %9s %7s %14s %9s", usual.Edges, "effort", "seconds", "against 1", "blocks", "nats", "against 1")
	for _, effort := range []float64{0.1, 0.25, 0.5, 1, 2, 4, 8} {
		f := usual
		if effort != 1 {
			if f, err = b.timeFit(path, "--effort", fmt.Sprint(effort)); err != nil {
				return err
			}
		}
		printRow("%7g %9.3f %8.2f× %7d %14.1f %+8.3f%%", effort, f.seconds, f.seconds/usual.seconds, f.Blocks,
			f.DescriptionLength, 100*(f.DescriptionLength/usual.DescriptionLength-1))
	}
	return nil
}

func (b *bench) threadScaling() error {
	path, err := b.chosenGraph()
	if err != nil {
		return err
	}
	printRow("%7s %10s %9s %9s %13s %10s", "threads", "edges", "seconds", "speed-up", "serial share", "identical")
	// The thread counts take turns, so that a slow spell of the machine falls on all alike.
	run, fits := *b, make([][]fitted, b.threads)
	for range mostRuns {
		for i := range fits {
			run.threads = i + 1
			f, err := run.timeFit(path)
			if err != nil {
				return err
			}
			fits[i] = append(fits[i], f)
		}
	}
	for i, runs := range fits {
		slices.SortFunc(runs, func(a, b fitted) int { return cmp.Compare(a.seconds, b.seconds) })
		single, f, n := fits[0][mostRuns/2], runs[mostRuns/2], float64(i+1)
		speedUp := single.seconds / f.seconds
		serial := (n/speedUp - 1) / (n - 1) // by Amdahl's law
		printRow("%7d %10d %9.3f %9.2f %13.2f %10t", i+1, f.Edges, f.seconds, speedUp, serial, bytes.Equal(f.Files, single.Files))
	}
	return nil
}

func (b *bench) growth() error {
	const blocks = 50
	printRow("%10s %7s %9s %8s %6s %9s %11s", "edges", "blocks", "seconds", "ns/edge", "step", "peak MB", "bytes/edge")
	before := math.NaN()
	for _, edges := range []int{b.edges / 100, b.edges / 10, b.edges} {
		spec := b.communities(edges)
		spec.Blocks = blocks
		path, err := b.writePlanted(spec)
		if err != nil {
			return err
		}
		f, err := b.timeFit(path)
		if err != nil {
			return err
		}
		printRow("%10d %7d %9.3f %8.0f %6.1f %9.0f %11.1f", f.Edges, f.Blocks, f.seconds, f.nanosPerEdge(),
			f.seconds/before, f.peakBytes/(1<<20), f.peakBytes/float64(f.Edges))
		before = f.seconds
	}
	return nil
}
