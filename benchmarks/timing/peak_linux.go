package main

import (
	"os"
	"syscall"
)

func peakBytes(process *os.ProcessState) float64 {
	return 1024 * float64(process.SysUsage().(*syscall.Rusage).Maxrss)
}
