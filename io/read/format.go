package read

const sniffSize = 16 << 10

// Formats returns the names that Options.Format accepts.
func Formats() []string { return []string{"table"} }

func (j *job) withTable(in *input, isName func(string) bool, use func(*table) error) error {
	j.account.Format = "table"
	text, err := j.decode(in)
	if err != nil {
		return err
	}
	t, err := j.openTable(text, isName)
	if err != nil {
		return err
	}
	return use(t)
}

func (j *job) readListing(in *input) (l *listing, err error) {
	err = j.withTable(in, nil, func(t *table) error {
		l, err = j.readEdgeTable(t, in.size, false)
		return err
	})
	return l, err
}
