package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

const (
	progressSteps = 1000
	redrawEvery   = 100 * time.Millisecond
)

// progress is a bar on the terminal. A nil one shows nothing.
type progress struct {
	bar    *progressbar.ProgressBar
	bridge *bridge // takes the place of the bar
	drawn  time.Time
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// newProgress returns nil under --quiet, or where standard error is not a terminal.
func newProgress(c *cli.Context) *progress {
	if b, ok := c.App.ErrWriter.(*bridge); ok {
		return &progress{bridge: b}
	}
	if c.Bool("quiet") || !onTerminal() {
		return nil
	}
	return &progress{bar: progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetWidth(24),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowDescriptionAtLineEnd(),
	)}
}

// show draws the share of the work that is done, unless it has only just drawn.
func (p *progress) show(done float64, doing string) {
	if p == nil || time.Since(p.drawn) < redrawEvery {
		return
	}
	p.drawn = time.Now()
	if p.bridge != nil {
		p.bridge.progress(done, doing)
		return
	}
	p.bar.Describe(doing)
	_ = p.bar.Set(min(int(done*progressSteps), progressSteps-1)) // a bar that cannot be drawn is no reason to stop
}

// clear wipes the bar, so that text can follow.
func (p *progress) clear() {
	if p != nil && p.bar != nil {
		_ = p.bar.Clear()
		p.drawn = time.Time{}
	}
}
