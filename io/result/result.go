// Package result saves a fit as a directory of files, and loads it again.
//
// A directory appears whole or not at all, and no file that this package did
// not write is ever replaced or removed. Equal fits give equal bytes.
package result

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/netfit/netfit/internal/sheet"
	"github.com/netfit/netfit/internal/staging"
	"github.com/netfit/netfit/sbm"
)

// FormatVersion is the version of the directories that this package writes. It reads all earlier ones too.
const FormatVersion = 2

const (
	modelFile        = "model.json"
	nodesFile        = "nodes.csv"
	pairsFile        = "pairs.csv"
	blocksFile       = "blocks.csv"
	coefficientsFile = "coefficients.csv"
	groupsFile       = "groups.csv"
	ladderFile       = "ladder.csv"
	graphFile        = "graph.bin"
	fitFile          = "fit.bin"
)

var coreFiles = []string{nodesFile, pairsFile, blocksFile, coefficientsFile, attributesFile, groupsFile, ladderFile, timelineFile, transitionsFile, windowPairsFile, sharesFile, topicsFile, graphFile, fitFile}

// ErrExists is wrapped by the error for a directory that already holds a result.
var ErrExists = errors.New("already holds a result")

// Options configure saving. The zero value is a good default.
type Options struct {
	// Force allows an earlier result to be replaced.
	Force bool
	// Input and Holdout, unless nil, are kept in model.json under those names.
	Input, Holdout any
	// Extras are further files that appear, and are replaced, with the result.
	Extras []File
}

// File is a file of a result directory.
type File struct {
	// Name has no directory part.
	Name  string
	Write func(io.Writer) error
}

// Check returns the error that [Save] would meet in dir, so that a long fit
// need not be lost. It leaves nothing behind.
func Check(dir string, options Options) error {
	target, err := survey(dir, options)
	if err != nil {
		return err
	}
	return target.probe()
}

// Save writes a fit to dir, which it makes if need be. If it fails, or the
// context ends, dir stays as it was.
func Save(ctx context.Context, dir string, fit *sbm.Result, options Options) error {
	target, err := survey(dir, options)
	if err != nil {
		return err
	}
	partial, err := target.stage()
	if err != nil {
		return err
	}
	names, err := writeFiles(ctx, partial, fit, options)
	if err == nil {
		target, err = survey(dir, options) // it may have changed in the meantime
	}
	if err == nil {
		err = target.commit(ctx, partial, names)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("cannot save %s: %w", dir, staging.Cause(err)), os.RemoveAll(partial))
	}
	return nil
}

// writeFiles fills a directory and returns the names in it, that of model.json last.
func writeFiles(ctx context.Context, dir string, fit *sbm.Result, options Options) ([]string, error) {
	tableFile := func(name string, table sheet.Table) File {
		return File{name, func(w io.Writer) error { return writeTable(ctx, w, table, fit.Options.Threads) }}
	}
	// The slowest come first, so that the threads finish together.
	files := append(slices.Clone(options.Extras),
		File{graphFile, func(w io.Writer) error { _, err := fit.Graph.WriteTo(w); return err }},
		File{fitFile, func(w io.Writer) error { return encodeFit(w, fit) }},
		tableFile(nodesFile, nodeTable(fit)),
		tableFile(pairsFile, pairTable(fit)),
		tableFile(blocksFile, blockTable(fit)),
	)
	if len(fit.Coefficients) > 0 {
		files = append(files, tableFile(coefficientsFile, coefficientTable(fit)))
	}
	if fit.Timeline != nil {
		files = append(files, tableFile(timelineFile, timelineTable(fit)), tableFile(transitionsFile, transitionTable(fit.Timeline)))
		if fit.Graph.Layers() == nil {
			files = append(files, tableFile(windowPairsFile, layerPairTable(fit)))
		}
	}
	if len(fit.Attributes) > 0 {
		shares, err := fit.AttributeShares()
		if err != nil {
			return nil, err
		}
		files = append(files, tableFile(attributesFile, attributeTable(shares)))
	}
	if len(levelsOf(fit)) > 0 {
		files = append(files, tableFile(groupsFile, groupTable(fit)), tableFile(ladderFile, ladderTable(fit)))
	}
	if fit.Mixture != nil {
		files = append(files, tableFile(sharesFile, shareTable(fit)))
		if fit.Graph.Bipartite() {
			files = append(files, tableFile(topicsFile, topicTable(fit)))
		}
	}
	entries := make([]entry, len(files))
	var names []string
	var group errgroup.Group
	if fit.Options.Threads > 0 {
		group.SetLimit(fit.Options.Threads)
	}
	for i, file := range files {
		names = append(names, file.Name)
		group.Go(func() (err error) {
			entries[i], err = writeFile(ctx, dir, file)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	_, err := writeFile(ctx, dir, File{modelFile, newModel(fit, options, entries).write})
	return append(names, modelFile), err
}

func writeFile(ctx context.Context, dir string, file File) (entry, error) {
	written := entry{Name: file.Name}
	err := staging.Create(ctx, filepath.Join(dir, file.Name), 0o666, func(w io.Writer) error { return file.Write(io.MultiWriter(w, &written)) })
	return written, err
}

// Write adds to the size and the checksum.
func (e *entry) Write(p []byte) (int, error) {
	e.Bytes += int64(len(p))
	e.CRC32 = crc32.Update(e.CRC32, crc32.IEEETable, p)
	return len(p), nil
}
