//go:build unix

package result

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives a path the owner and the group of another file.
func copyOwner(path string, from fs.FileInfo) error {
	owner := from.Sys().(*syscall.Stat_t)
	return os.Chown(path, int(owner.Uid), int(owner.Gid))
}
