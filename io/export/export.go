// Package export writes a fitted graph, with each node's block and
// probability, in the formats that Gephi, Cytoscape, networkx and igraph read.
package export

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/netfit/netfit/sbm"
)

// Format is a file format for graphs.
type Format string

// The formats, each named by its file extension.
const (
	// GraphML is version 1.0 of that format.
	GraphML Format = "graphml"
	// GEXF is version 1.2 of that format.
	GEXF Format = "gexf"
)

// FormatOf returns the format that a file's extension stands for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != GraphML && format != GEXF {
		return "", fmt.Errorf("cannot export to %s: the name must end in .graphml or .gexf", path)
	}
	return format, nil
}

// Write writes the graph that was given to the fit, or for a saved result the one that was
// fitted. Nodes carry their block, its probability and their attributes; edges their value and covariates.
//
// A node's id is its name. If a name stands on both sides of a bipartite graph,
// or has a character that the format's ids cannot hold, the ids are n0, n1, … instead.
// The name is also each node's label.
func Write(w io.Writer, r *sbm.Result, format Format) error {
	if r == nil || r.Graph == nil {
		return errors.New("export: the result has no graph")
	}
	switch format {
	case GraphML:
		return writeGraphML(newDocument(w, r, outsideToken))
	case GEXF:
		return writeGEXF(newDocument(w, r, lostInXML))
	}
	return fmt.Errorf("export: unknown format %q", format)
}
