package netfit_test

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the folders from the top down, as docs/architecture.md does. A
// package may import those of its own layer and of the layers below.
var layers = [][]string{
	{"cmd", "bindings"}, {"benchmarks"}, {"io"}, {"sbm"}, {"sbm/internal"}, {"membership"}, {"membership/internal"},
	{"internal/model"}, {"graph", "vrsgd"}, {"internal"},
}

// layerOf returns the layer of the longest folder that holds a package, or -1.
func layerOf(dir string) int {
	for ; dir != "."; dir = filepath.Dir(dir) {
		if layer := slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, filepath.ToSlash(dir)) }); layer >= 0 {
			return layer
		}
	}
	return -1
}

func TestNoImportRunsUpward(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder without Go files has no imports
		for _, path := range pkg.Imports {
			if imported, own := strings.CutPrefix(path, "github.com/netfit/netfit/"); own {
				if checked++; layerOf(dir) < 0 || layerOf(imported) < layerOf(dir) {
					t.Errorf("%s imports %s, which is not below it", dir, imported)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports: %v", checked, err)
	}
}
