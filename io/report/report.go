// Package report writes a fit as one web page that works offline.
//
// The page holds a summary in plain words and a bounded extract of the result,
// from which its own script draws the figures. Writing it takes one pass over
// the edges and a few over the nodes.
package report

import (
	"bufio"
	"cmp"
	_ "embed" // for the template
	"encoding/json"
	"errors"
	"html"
	"io"
	"strings"

	"github.com/netfit/netfit/sbm"
)

// Options say what the result itself does not. The zero value is fine.
type Options struct {
	// Title names the graph, such as by its file.
	Title string
	// Command is the command line that made the fit.
	Command string
	// Reading tells, in whole sentences, how the graph was read.
	Reading []string
	// Notes are further sentences for the summary, after the result's own.
	Notes []string
	// WindowStart, unless nil, gives the time at which a window starts, to show in place of its number.
	WindowStart func(window int) string
}

// pageTemplate is the files in assets, packed by build.js.
//
//go:generate node build.js
//go:embed template.html
var pageTemplate string

// Write writes the report of a result from [sbm.Fit]. The same result and
// options always give the same bytes.
func Write(w io.Writer, r *sbm.Result, opts Options) error {
	if r == nil || r.Graph == nil {
		return errors.New("report: the result has no graph")
	}
	r = asShown(r)
	blocks := describeBlocks(r)
	data, err := extract(r, blocks)
	if err != nil {
		return err
	}
	if data.Time != nil && opts.WindowStart != nil {
		for _, window := range data.Time.Windows {
			data.Time.Starts = append(data.Time.Starts, clip(opts.WindowStart(window)))
		}
	}
	return fill(w, pageTemplate, map[string]part{
		"title":   text(html.EscapeString(cmp.Or(opts.Title, "Network"))),
		"summary": text(summarise(r, blocks, opts)),
		"data":    func(w io.Writer) error { return json.NewEncoder(w).Encode(data) }, // escapes "<", so no name can end the element
	})
}

// part writes a piece of the page.
type part func(io.Writer) error

func text(content string) part {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// fill writes a template with each <%name%> replaced by its part. Package
// html/template would take longer to parse the page than a small graph takes to fit.
func fill(w io.Writer, template string, parts map[string]part) error {
	out := bufio.NewWriterSize(w, 1<<15)
	for {
		before, after, found := strings.Cut(template, "<%")
		out.WriteString(before) //nolint:errcheck // Flush reports it
		if !found {
			return out.Flush()
		}
		var name string
		name, template, _ = strings.Cut(after, "%>")
		if err := parts[name](out); err != nil {
			return err
		}
	}
}
