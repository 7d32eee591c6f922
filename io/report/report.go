// Package report writes a fit as one web page that works offline.
//
// The page holds a summary in plain words and a bounded extract of the result,
// from which its own script draws the figures. Writing it takes one pass over
// the edges and a few over the nodes.
package report

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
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
}

var (
	//go:embed assets/page.html
	pageTemplate string
	//go:embed assets/style.css
	style string
	//go:embed assets/script/*.js
	scriptFiles embed.FS
)

// Write writes the report of a result from [sbm.Fit]. The same result and
// options always give the same bytes.
func Write(w io.Writer, r *sbm.Result, opts Options) error {
	if r == nil || r.Graph == nil {
		return errors.New("report: the result has no graph")
	}
	script, err := joinScripts()
	if err != nil {
		return err
	}
	blocks := describeBlocks(r)
	data, err := json.Marshal(extract(r, blocks)) // escapes "<", so no name can end the element
	if err != nil {
		return err
	}
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		"style-src " + hashSource([]byte(style)) + "; script-src " + hashSource(script)
	parts := map[string][]byte{
		"policy":  []byte(policy),
		"title":   []byte(html.EscapeString(cmp.Or(opts.Title, "Network"))),
		"style":   []byte(style),
		"summary": []byte(summarise(r, blocks, opts)),
		"data":    data,
		"script":  script,
	}
	return fill(w, pageTemplate, parts)
}

// fill writes a template with each {{name}} replaced by its part. Package
// html/template would take longer to parse the page than a small graph takes to fit.
func fill(w io.Writer, template string, parts map[string][]byte) error {
	out := bufio.NewWriterSize(w, 1<<16)
	for template != "" {
		var text, name string
		text, template, _ = strings.Cut(template, "{{")
		name, template, _ = strings.Cut(template, "}}")
		out.WriteString(text)  //nolint:errcheck // Flush reports it
		out.Write(parts[name]) //nolint:errcheck // Flush reports it
	}
	return out.Flush()
}

// joinScripts makes one script of the files, which share their top-level names.
func joinScripts() ([]byte, error) {
	files, err := scriptFiles.ReadDir("assets/script")
	if err != nil {
		return nil, err
	}
	script := make([]byte, 0, 96<<10)
	for _, file := range files {
		source, err := scriptFiles.ReadFile("assets/script/" + file.Name())
		if err != nil {
			return nil, err
		}
		script = append(script, source...)
	}
	return script, nil
}

// hashSource names an inline style or script in a content security policy.
func hashSource(content []byte) string {
	sum := sha256.Sum256(content)
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
