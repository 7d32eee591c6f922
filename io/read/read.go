// Package read loads graphs, node labels and node pairs from the files that
// people have: tables in any common dialect, spreadsheets, Parquet and the
// graph formats, plain or compressed.
//
// Where a file leaves something open, the reader takes a default and says so in
// its [Account], or stops and names the option that decides. Messages name
// options as the command's flags.
package read

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/bulk"
	"github.com/netfit/netfit/internal/parallel"
)

// Limits on the input, beside [graph.MaxNodes] and [graph.MaxEdges].
const (
	// MaxLine is the length in bytes of a line, a quoted cell or a markup token.
	MaxLine = 32 << 20
	// MaxColumns is the number of cells in a row of a table.
	MaxColumns = 1 << 20
	// MaxNesting is the depth of elements, lists or subgraphs.
	MaxNesting = 200
	// MaxAttributes is the number of different attributes that nodes or edges have.
	MaxAttributes = 500
)

// Account says how a graph was read.
type Account struct {
	File   string `json:"file"`
	Format string `json:"format"`
	// Options are those that were given.
	Options Options `json:"options"`
	// Windows is zero unless the edges have times.
	Windows Windows `json:"windows,omitzero"`
	// Rows counts the edges as listed, before any were merged.
	Rows int `json:"rows"`
	// Notes give each default that was taken, as a sentence with the flag that overrides it.
	Notes []string `json:"notes"`
}

// Error is a fault in a file. Line counts from 1, and is 0 where no one line is to blame.
type Error struct {
	File string
	Line int
	Err  error
}

func (e *Error) Error() string {
	reason := strings.ReplaceAll(e.Err.Error(), "\n", " ") // libraries quote the file
	if e.Line == 0 {
		return e.File + ": " + reason
	}
	return fmt.Sprintf("%s: line %d: %s", e.File, e.Line, reason)
}

func (e *Error) Unwrap() error { return e.Err }

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Err: fmt.Errorf(format, args...)}
}

// File reads a graph from a path, or from standard input if the path is "-".
func File(ctx context.Context, path string, options Options) (*graph.Graph, *Account, error) {
	r, name, err := open(path)
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	return From(ctx, r, name, options)
}

// From reads a graph. The name stands in messages, and its extension tells the
// formats apart that have no signature.
func From(ctx context.Context, r io.Reader, name string, options Options) (*graph.Graph, *Account, error) {
	j := &job{Options: options, account: Account{File: name, Options: options}}
	var l *listing
	var list graph.EdgeList
	err := j.run(ctx, r, func(in *input) (err error) {
		if l, err = j.readListing(in); err != nil {
			return err
		}
		if j.Nodes != "" {
			if err := j.addNodeFile(ctx, l); err != nil {
				return err
			}
		}
		if list, err = j.settle(l); err != nil {
			return err
		}
		return j.addPairCovariates(&list)
	})
	if fault, ok := errors.AsType[*Error](err); ok && j.mayBeMatrix && !strings.Contains(err.Error(), "--format matrix") {
		fault.Err = fmt.Errorf("%w; if the table is a matrix, pass --format matrix", fault.Err)
	}
	if err != nil {
		return nil, nil, err
	}
	first := l.firstRow
	reclaim(j.account.Rows)
	g, err := graph.Build(ctx, list, j.Threads)
	if err == nil {
		err = j.confirm(first, g)
	}
	if err != nil {
		return nil, nil, blame(name, err)
	}
	reclaim(j.account.Rows)
	return g, &j.account, nil
}

// reclaim frees the arrays of one stage of a huge read before the next makes its own.
// Left to its own pace, the collector would let them pile up to twice the need.
func reclaim(edges int) {
	if edges >= 1<<22 {
		runtime.GC()
	}
}

// job is the reading of one file.
type job struct {
	Options
	runner  bulk.Runner
	account Account
	// extension is the file's, less that of its compression, or that of the file in its archive.
	extension string
	// mayBeMatrix says that a table taken for a list of edges has a matrix's shape.
	mayBeMatrix bool
	// foundLayer says that Layer was not given.
	foundLayer bool
}

func (j *job) run(ctx context.Context, r io.Reader, read func(*input) error) error {
	if err := j.Validate(); err != nil {
		return err
	}
	pool := parallel.NewPool(j.Threads)
	defer pool.Close()
	j.runner = bulk.NewRunner(ctx, pool)
	in, err := j.unpack(r)
	if err == nil {
		defer in.close()
		err = read(in)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return blame(j.account.File, err)
}

func (j *job) runFile(ctx context.Context, path string, read func(*input) error) error {
	r, name, err := open(path)
	if err != nil {
		return err
	}
	defer r.Close()
	j.account.File = name
	return j.run(ctx, r, read)
}

func (j *job) note(format string, args ...any) {
	j.account.Notes = append(j.account.Notes, fmt.Sprintf(format, args...))
}

func open(path string) (r io.ReadCloser, name string, err error) {
	if path == "-" {
		return io.NopCloser(os.Stdin), "standard input", nil
	}
	f, err := os.Open(path)
	return f, path, blame(path, err)
}

// blame makes an error name its file, once.
func blame(file string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		if e.File == "" {
			e.File = file
		}
		return e
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	return &Error{File: file, Err: err}
}
