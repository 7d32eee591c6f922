package read

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
)

// Options override what the reader would find out by itself. The zero value is a good default.
type Options struct {
	Directed   bool `json:"directed,omitempty"`
	Undirected bool `json:"undirected,omitempty"`
	// PreferSides makes a graph bipartite if no node is both a source and a target, unless Unipartite is set.
	PreferSides bool `json:"-"`
	// Bipartite makes sources and targets different kinds of node, even where their names coincide.
	Bipartite bool `json:"bipartite,omitempty"`
	// Unipartite makes them one kind, where the columns' names suggest two.
	Unipartite bool `json:"unipartite,omitempty"`
	// Source, Target, Weight and Covariates give columns by name or by number,
	// counting from 1. A Weight of "none" reads no values.
	Source     string   `json:"source,omitempty"`
	Target     string   `json:"target,omitempty"`
	Weight     string   `json:"weight,omitempty"`
	Covariates []string `json:"covariates,omitempty"`
	// Layer and Time give the columns of the edges' layers and times. With FindLayer, an empty
	// Layer takes a column named "layer", unless that has another part.
	Layer     string `json:"layer,omitempty"`
	Time      string `json:"time,omitempty"`
	FindLayer bool   `json:"-"`
	// Window is the length of a window of time, such as "30m", "7d" or a number in the times' unit. "" chooses one.
	Window string `json:"window,omitempty"`
	// Fitted, unless nil, says that the file goes with a fit. It may then lack the columns of Layer and
	// Time, or have one layer, and its times are cut as the fit's were. A column "window" may number them instead.
	Fitted *Windows `json:"-"`
	// IfPresent takes a column that the file lacks as not given, Source and Target together.
	IfPresent bool `json:"-"`
	// Nodes is the path of a table of nodes, which adds isolated ones and attributes.
	Nodes string `json:"nodes,omitempty"`
	// Repeats is "keep" to leave repeated pairs as parallel edges, "sum" or "mean" to
	// combine their values, or "merge" to follow the default but sum where it would stop.
	Repeats string `json:"repeats,omitempty"`
	// Format is one of [Formats].
	Format string `json:"format,omitempty"`
	// Encoding names the text's encoding, such as "windows-1252". A byte-order mark overrules it.
	Encoding string `json:"encoding,omitempty"`
	// Delimiter is "comma", "tab", "semicolon", "bar" or "space".
	Delimiter string `json:"delimiter,omitempty"`
	// Decimal is the decimal mark: "point" or "comma".
	Decimal string `json:"decimal,omitempty"`
	// Header is "yes" or "no": whether a table's first row names its columns.
	Header string `json:"header,omitempty"`
	// Comments is "yes" or "no": whether a table's lines that start with # or % are comments.
	Comments string `json:"comments,omitempty"`
	// Sheet names the sheet of a workbook.
	Sheet string `json:"sheet,omitempty"`
	// Names is the attribute that names the nodes in a graph format, or "id".
	Names string `json:"names,omitempty"`
	// TextValues reads the values as categories even where they are numbers.
	TextValues bool `json:"text_values,omitempty"`
	// KeepZeros reads a matrix's zeros, off the diagonal, as pairs with the value 0.
	KeepZeros bool `json:"keep_zeros,omitempty"`
	// Threads limits the cores used; 0 uses all. It never changes the result.
	Threads int `json:"-"`
}

const (
	yes  = "yes"
	no   = "no"
	none = "none"
)

// Validate reports options that no file could satisfy.
func (o *Options) Validate() error {
	if o.Directed && o.Undirected {
		return errors.New("--directed and --undirected exclude each other")
	}
	if o.Bipartite && o.Unipartite {
		return errors.New("--bipartite and --unipartite exclude each other")
	}
	for _, choice := range []struct {
		flag, value string
		allowed     []string
	}{
		{"repeats", o.Repeats, []string{"merge", "keep", "sum", "mean"}},
		{"format", o.Format, Formats()},
		{"delimiter", o.Delimiter, delimiterNames[:]},
		{"decimal", o.Decimal, []string{"point", "comma"}},
		{"header", o.Header, []string{yes, no}},
		{"comments", o.Comments, []string{yes, no}},
	} {
		if choice.value != "" && !slices.Contains(choice.allowed, choice.value) {
			return fmt.Errorf("--%s %q is not one of %s", choice.flag, choice.value, strings.Join(choice.allowed, ", "))
		}
	}
	_, err := findEncoding(o.Encoding)
	return cmp.Or(err, o.validateLayers())
}

// findEncoding knows the web's names, such as cp1252, and IANA's, such as ibm850.
func findEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	if e, err := htmlindex.Get(strings.Replace(strings.ToLower(name), "latin-", "latin", 1)); err == nil {
		return e, nil
	}
	if e, err := ianaindex.IANA.Encoding(name); err == nil && e != nil {
		return e, nil
	}
	return nil, fmt.Errorf("--encoding %q is unknown; names are like windows-1252, macintosh, shift_jis and utf-16le", name)
}
