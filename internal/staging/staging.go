// Package staging serves output that is written under a temporary name, and renamed once it is whole.
package staging

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"
)

// Path returns a fresh hidden name in a directory.
func Path(dir string) string {
	return filepath.Join(dir, ".netfit-partial-"+rand.Text()[:10])
}

// Create writes a new file, and fails once the context has ended. It leaves the file behind even then.
func Create(ctx context.Context, path string, mode fs.FileMode, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(Interruptible(ctx, f), 1<<14)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	return cmp.Or(err, f.Close())
}

// Sync waits for the disk to hold some files of a directory. That is slow, so it is for files that will
// replace earlier ones. It waits for all at once, which lets the file system serve them with one commit.
func Sync(dir string, names ...string) error {
	var group errgroup.Group
	for _, name := range names {
		group.Go(func() error {
			f, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			defer f.Close()
			return f.Sync()
		})
	}
	return group.Wait()
}

// Probe returns the error that staging something in a directory would meet.
func Probe(dir string) error {
	trial := Path(dir)
	if err := os.Mkdir(trial, 0o777); err != nil {
		return err
	}
	return os.Remove(trial)
}

// Cause strips an error of its path, since a temporary name means nothing to the user.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// Interruptible returns a writer that fails once the context has ended.
func Interruptible(ctx context.Context, w io.Writer) io.Writer { return interruptible{ctx, w} }

type interruptible struct {
	ctx context.Context
	w   io.Writer
}

func (i interruptible) Write(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	return i.w.Write(p)
}
