// Package staging serves output that is written under a temporary name, and renamed once it is whole.
package staging

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
)

// Path returns a fresh hidden name in a directory.
func Path(dir string) string {
	return filepath.Join(dir, ".netfit-partial-"+rand.Text()[:10])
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
