package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/netfit/netfit/io/report"
)

// bridgeVariable names the language, python or r, whose package runs this process. The command then
// writes events to standard error, ends when standard input does, and has the commands of bridgeCommands.
const bridgeVariable = "NETFIT_BRIDGE"

// event is one line of JSON. It holds a line of the summary or an error, or else the share of the work that is done.
type event struct {
	Text string   `json:"text"`
	Done *float64 `json:"done,omitempty"`
}

// bridge stands in for standard error.
type bridge struct {
	events   *json.Encoder
	keywords keywords
}

// attachBridge readies the app for a package, if one runs it.
func attachBridge(ctx context.Context, app *cli.App) context.Context {
	language := os.Getenv(bridgeVariable)
	if language == "" {
		return ctx
	}
	app.ErrWriter = &bridge{json.NewEncoder(os.Stderr), newKeywords(language, app.Commands)}
	app.Commands = append(app.Commands, bridgeCommands(app.Commands)...)
	// A closed pipe tells, on every system, of Ctrl-C in a notebook and of a parent that was killed.
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	return ctx
}

// Write takes one line.
func (b *bridge) Write(line []byte) (int, error) {
	text := strings.TrimPrefix(strings.TrimRight(string(line), "\n"), "netfit: ")
	if aboutOutput(text) {
		return len(line), nil
	}
	return len(line), b.events.Encode(event{Text: b.keywords.reword(text)})
}

// aboutOutput reports the summary's lines on where the output went, which is the package's scratch directory.
func aboutOutput(text string) bool {
	return strings.HasPrefix(text, "Wrote ") || strings.HasPrefix(text, "  Open ") || strings.HasPrefix(text, "The true blocks are in ")
}

// inCallersWords gives a report the keywords of the package that runs the command, if one does.
func inCallersWords(c *cli.Context, options report.Options) report.Options {
	b, bridged := c.App.ErrWriter.(*bridge)
	if !bridged {
		return options
	}
	options.Command, options.Reading, options.Notes = b.keywords.reword(options.Command), slices.Clone(options.Reading), slices.Clone(options.Notes)
	for _, sentences := range [][]string{options.Reading, options.Notes} {
		for i, sentence := range sentences {
			sentences[i] = b.keywords.reword(sentence)
		}
	}
	return options
}

func (b *bridge) progress(done float64, doing string) {
	_ = b.events.Encode(event{doing, &done}) // progress that cannot be shown is no reason to stop
}
