package result

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/staging"
	"github.com/netfit/netfit/sbm"
)

// Errors of [Load] wrap these.
var (
	ErrDamaged = errors.New("the result is damaged")
	ErrNewer   = errors.New("the result is from a newer netfit")
)

var errChanged = errors.New("it has changed since it was written")

func damaged(dir, name string, cause error) error {
	return fmt.Errorf("%s: %w: %w", filepath.Join(dir, name), ErrDamaged, staging.Cause(cause))
}

// Load reads the fit that [Save] wrote to dir. Options that are not saved, such
// as Init and Threads, are zero. Extra files are not looked at.
func Load(ctx context.Context, dir string) (*sbm.Result, error) {
	var described model
	if err := readModel(dir, &described); err != nil {
		return nil, err
	}
	var fit *sbm.Result
	var g *graph.Graph
	decoders := map[string]func([]byte) error{
		fitFile:   func(data []byte) (err error) { fit, err = decodeFit(data, described.FormatVersion); return err },
		graphFile: func(data []byte) (err error) { g, err = graph.Decode(data); return err },
	}
	var group errgroup.Group
	for _, file := range described.Files {
		if !slices.Contains(coreFiles, file.Name) {
			continue
		}
		decode := decoders[file.Name]
		delete(decoders, file.Name)
		group.Go(func() error {
			if err := readFile(ctx, dir, file, decode); err != nil {
				return damaged(dir, file.Name, err)
			}
			return nil
		})
	}
	err := group.Wait()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	case fit == nil || g == nil || !reflect.DeepEqual(summarise(fit), described.summary):
		return nil, damaged(dir, modelFile, errChanged)
	}
	fit.Graph = g
	if err := validate(fit); err != nil {
		return nil, damaged(dir, fitFile, err)
	}
	return fit, nil
}

// LoadInput decodes the [Options.Input] that was saved in dir into the value that input points to.
func LoadInput(dir string, input any) error {
	return readModel(dir, &model{Input: input})
}

func readModel(dir string, m *model) error {
	head, text, err := readManifest(dir)
	switch {
	case err != nil:
		return err
	case head.FormatVersion > FormatVersion:
		return fmt.Errorf("%s: %w: its format_version is %d, and this one reads versions up to %d", dir, ErrNewer, head.FormatVersion, FormatVersion)
	case head.FormatVersion < 1 || head.Program != program:
		return damaged(dir, modelFile, errors.New("it does not name netfit and a format_version"))
	}
	if err := json.Unmarshal(text, m); err != nil {
		return damaged(dir, modelFile, err)
	}
	return nil
}

// readFile checks a file against its entry, and hands its content to decode unless that is nil.
func readFile(ctx context.Context, dir string, want entry, decode func([]byte) error) error {
	f, err := os.Open(filepath.Join(dir, want.Name))
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if info.Size() != want.Bytes {
		return errChanged
	}
	if decode == nil {
		var found entry
		if _, err := io.Copy(staging.Interruptible(ctx, &found), f); err != nil || found.CRC32 == want.CRC32 {
			return err
		}
		return errChanged
	}
	data := make([]byte, want.Bytes)
	if _, err := io.ReadFull(f, data); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(data) != want.CRC32 {
		return errChanged
	}
	return decode(data)
}
