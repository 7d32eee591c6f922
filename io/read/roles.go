package read

import (
	"context"
	"io"
)

// Roles says which columns of an edge table the reader would use. They count from 0, and -1 stands for none.
type Roles struct {
	Source    int `json:"source"`
	Target    int `json:"target"`
	Value     int `json:"value"`
	Direction int `json:"direction"`
	Layer     int `json:"layer"`
	// ValueNamed says that its name, and not only its place, makes a column the value.
	ValueNamed bool `json:"value_named"`
	// Notes are those of an [Account], less the one on how the table is spelt.
	Notes []string `json:"notes"`
}

// FindRoles looks at the top of an edge table, so that a program which holds the rest can choose as the reader does.
func FindRoles(ctx context.Context, r io.Reader, name string, options Options) (roles Roles, err error) {
	j := &job{Options: options, account: Account{File: name}}
	err = j.run(ctx, r, func(in *input) error {
		return j.withTable(in, nil, func(t *table) error {
			spelling := len(j.account.Notes)
			l, err := j.findLayout(t)
			if err != nil {
				return err
			}
			roles = Roles{l.source, l.target, -1, l.direction, -1, !l.unnamed, j.account.Notes[spelling+1:]}
			if j.foundLayer {
				roles.Layer = indexFold(t.header, layerName)
			}
			if l.hasValue && (!l.unnamed || l.isNumeric(l.fields[0].column) && !looksLikeTimes(l.numbers(l.fields[0].column))) {
				roles.Value = l.fields[0].column
			}
			return nil
		})
	})
	return roles, err
}
