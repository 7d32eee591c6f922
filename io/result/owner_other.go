//go:build !unix

package result

import (
	"errors"
	"io/fs"
)

func copyOwner(string, fs.FileInfo) error { return errors.ErrUnsupported }
