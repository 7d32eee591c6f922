package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Quick work is repeated, up to mostRuns times or until it has taken enoughSeconds.
const (
	mostRuns      = 5
	enoughSeconds = 1.0
)

// medianSeconds calls prepare, untimed, before each run.
func medianSeconds(prepare, work func() error) (float64, error) {
	var runs []float64
	for total := 0.0; len(runs) < mostRuns && total < enoughSeconds; total += runs[len(runs)-1] {
		if err := prepare(); err != nil {
			return 0, err
		}
		start := time.Now()
		if err := work(); err != nil {
			return 0, err
		}
		runs = append(runs, time.Since(start).Seconds())
	}
	slices.Sort(runs)
	return runs[len(runs)/2], nil
}

// cost is that of a whole process.
type cost struct {
	seconds   float64
	peakBytes float64
}

// output is where a timed command is to write. It is cleared before each run.
func (b *bench) output() string { return b.path("output") }

func (b *bench) clearOutput() error { return os.RemoveAll(b.output()) }

// timeCommand runs netfit, and drops what it prints.
func (b *bench) timeCommand(args ...string) (c cost, err error) {
	args = slices.Concat(args[:1], []string{"--threads", strconv.Itoa(b.threads)}, args[1:])
	c.seconds, err = medianSeconds(b.clearOutput, func() error {
		var complaint bytes.Buffer
		command := exec.CommandContext(b.ctx, b.netfit, args...)
		command.Stderr = &complaint
		if err := command.Run(); err != nil {
			return fmt.Errorf("netfit %s: %w: %s", strings.Join(args, " "), err, &complaint)
		}
		c.peakBytes = max(c.peakBytes, peakBytes(command.ProcessState))
		return nil
	})
	return c, err
}

// fitted is a timed fit, with what its model.json says.
type fitted struct {
	cost
	Nodes, Edges, Blocks int
	DescriptionLength    float64 `json:"description_length"`
	// Files holds the checksums of the other files.
	Files json.RawMessage
}

func (f fitted) nanosPerEdge() float64 { return 1e9 * f.seconds / float64(f.Edges) }

func (b *bench) timeFit(path string, flags ...string) (f fitted, err error) {
	if f.cost, err = b.timeCommand(append([]string{"fit", path, "-o", b.output()}, flags...)...); err != nil {
		return f, err
	}
	text, err := os.ReadFile(filepath.Join(b.output(), "model.json"))
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	return f, err
}

// timeInPackage has a package's script time the call that stands for a command line. It returns NaN without either.
func (b *bench) timeInPackage(interpreter, script string, args []string) (float64, error) {
	if interpreter == "" || args == nil {
		return math.NaN(), nil
	}
	if at := slices.Index(args, "-o"); at >= 0 {
		args = slices.Concat(args[:at], args[at+2:])
	}
	command := exec.CommandContext(b.ctx, interpreter, slices.Concat([]string{script}, args, []string{"--threads", strconv.Itoa(b.threads)})...)
	command.Stderr = os.Stderr
	printed, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("%s %s: %w", script, strings.Join(args, " "), err)
	}
	return strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
}
