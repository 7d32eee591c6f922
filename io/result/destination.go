package result

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/netfit/netfit/internal/staging"
)

// destination is the place for a result, as it stood when it was surveyed.
type destination struct {
	name string      // as the user gave it
	path string      // absolute, and no symbolic link if it exists
	info fs.FileInfo // nil if it does not exist
	// ours names the files of an earlier result, and others everything else.
	ours, others []string
}

// survey looks at dir, and fails if saving there would cost the user a file.
func survey(dir string, options Options) (*destination, error) {
	if dir == "" {
		return nil, errors.New("the result directory has no name")
	}
	d := &destination{name: dir}
	entries, err := d.list()
	if err != nil {
		return nil, d.unwritable(err)
	}
	var earlier manifest
	if len(entries) > 0 {
		earlier, _, _ = readManifest(dir) // without a readable one, no file is known to be ours
	}
	for _, e := range entries {
		name := e.Name()
		_, listed := earlier.find(name)
		switch {
		case earlier.Program == program && e.Type().IsRegular() && (listed || name == modelFile):
			d.ours = append(d.ours, name)
		case name == modelFile || slices.Contains(coreFiles, name) ||
			slices.ContainsFunc(options.Extras, func(f File) bool { return f.Name == name }):
			return nil, fmt.Errorf("%s is not part of an intact netfit result and will not be replaced: move it, or choose another directory", filepath.Join(dir, name))
		default:
			d.others = append(d.others, name)
		}
	}
	if len(d.ours) > 0 && !options.Force {
		return nil, fmt.Errorf("%s %w", dir, ErrExists)
	}
	return d, nil
}

// list sets the path and info, and returns what the directory holds.
func (d *destination) list() (entries []fs.DirEntry, err error) {
	if d.path, err = filepath.Abs(d.name); err != nil {
		return nil, err
	}
	if _, err = os.Lstat(d.path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if d.path, err = filepath.EvalSymlinks(d.path); err != nil {
		return nil, err
	}
	if d.info, err = os.Stat(d.path); err != nil {
		return nil, err
	}
	return os.ReadDir(d.path)
}

func (d *destination) unwritable(err error) error {
	return fmt.Errorf("cannot write to %s: %w", d.name, staging.Cause(err))
}

// probe tries to write in the destination, or in the nearest directory above it that exists.
func (d *destination) probe() error {
	for dir := d.path; ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); err != nil && dir != filepath.Dir(dir) {
			continue
		}
		if err := staging.Probe(dir); err != nil {
			return d.unwritable(err)
		}
		return nil
	}
}

// stage makes an empty directory on the destination's file system: beside it
// where that is possible, and otherwise inside it.
func (d *destination) stage() (string, error) {
	beside := staging.Path(filepath.Dir(d.path))
	partial := beside
	if d.info != nil {
		partial = staging.Path(d.path)
	}
	if err := os.MkdirAll(partial, 0o777); err != nil {
		return "", d.unwritable(err)
	}
	if d.info != nil && d.swappable() && os.Rename(partial, beside) == nil {
		return beside, nil
	}
	return partial, nil
}

// swappable reports whether a new directory may take this one's place. It may
// not if it is the working directory, or has so far served other ends alone.
func (d *destination) swappable() bool {
	here, err := os.Stat(".")
	return (err != nil || !os.SameFile(here, d.info)) && (len(d.ours) > 0 || len(d.others) == 0)
}

// commit puts the named files of the partial directory in place.
func (d *destination) commit(ctx context.Context, partial string, names []string) error {
	if len(d.ours) > 0 {
		if err := staging.Sync(partial, names...); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if d.info == nil {
		return os.Rename(partial, d.path)
	}
	if filepath.Dir(partial) != d.path && d.swap(partial) == nil {
		// The result is in place, so failing to clear the old directory is no failure to save.
		_ = removeFiles(partial, slices.Concat(d.ours, d.others))
		_ = os.Remove(partial)
		return nil
	}
	return d.moveIn(partial, names)
}

// swap exchanges the two directories in one step. The user's files get a second
// link first, so that they are in place at every moment. It fails if the new
// directory cannot be given the old one's owner and group.
func (d *destination) swap(partial string) error {
	if err := copyOwner(partial, d.info); err != nil {
		return err
	}
	for _, name := range d.others {
		if err := os.Link(filepath.Join(d.path, name), filepath.Join(partial, name)); err != nil {
			return err
		}
	}
	if err := os.Chmod(partial, d.info.Mode()); err != nil {
		return err
	}
	return exchange(partial, d.path)
}

// moveIn renames the finished files one by one, model.json last. Should that be
// cut off, the checksums in model.json give the mixture away.
func (d *destination) moveIn(partial string, names []string) error {
	for _, name := range names {
		if err := os.Rename(filepath.Join(partial, name), filepath.Join(d.path, name)); err != nil {
			return err
		}
	}
	stale := slices.DeleteFunc(d.ours, func(name string) bool { return slices.Contains(names, name) })
	return errors.Join(removeFiles(d.path, stale), os.RemoveAll(partial))
}

func removeFiles(dir string, names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}
