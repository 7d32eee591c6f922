package read

import (
	"context"

	"github.com/netfit/netfit/graph"
)

// PairFile reads a table of node pairs from a path, or from standard input if
// the path is "-". The list has an edge and a line for each row, in the file's
// order and with its ends as written.
func PairFile(ctx context.Context, path string, options Options) (list graph.EdgeList, err error) {
	j := &job{Options: options}
	err = j.runFile(ctx, path, func(in *input) error {
		if in.startsWith(exactSignature) {
			list, err = j.readExactPairs(in)
			return err
		}
		return j.withTable(in, nil, func(t *table) error {
			l, err := j.readEdgeTable(t, in.size, true)
			if err == nil {
				if j.Names != "id" {
					spellWhole(l.names)
				}
				list, err = j.parseColumns(l)
			}
			return err
		})
	})
	return list, err
}
