//go:build !linux

package main

import (
	"math"
	"os"
)

// peakBytes is measured on Linux only.
func peakBytes(*os.ProcessState) float64 { return math.NaN() }
