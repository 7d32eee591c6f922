package read

import (
	"bytes"
	"cmp"
	"slices"
)

func errOpenQuote(line int) error {
	return errorAt(line, "a quotation mark opens here and is never closed")
}

const blocksPerWorker = 8

// scan parses the body in rounds of blocks: parse takes a block's rows, in
// parallel and each with a slot of its own, and then commit takes the round's slots in order.
func scan[S any](j *job, t *table, parse func(*S, *scanner) error, commit func([]S) error) error {
	size := blocksPerWorker * j.runner.Workers()
	slots, errs, scanners := make([]S, size), make([]error, size), make([]scanner, size)
	parseBlock := func(i int, b block) {
		s := &scanner{dialect: t.dialect, rest: b, cells: scanners[i].cells}
		errs[i], scanners[i] = parse(&slots[i], s), *s
	}
	round, following := []block{t.body}, []block(nil)
	var unclosed block
	for len(round) > 0 {
		var readErr error
		err := j.runner.Run(len(round)+1, func(_, task int) {
			if task == 0 {
				following, readErr = t.blocks.fill(following, size)
			} else {
				parseBlock(task-1, round[task-1])
			}
		})
		// Each block was parsed as if it began outside quotes. One that did not is parsed again.
		for i := 0; err == nil && i < len(round); i++ {
			if len(unclosed.text) > MaxLine {
				return errOpenQuote(unclosed.line)
			}
			if len(unclosed.text) > 0 && bytes.IndexByte(round[i].text, '"') < 0 {
				unclosed.text = append(unclosed.text, round[i].text...)
				parseBlock(i, block{})
				continue
			}
			if len(unclosed.text) > 0 {
				parseBlock(i, block{append(unclosed.text, round[i].text...), unclosed.line})
			}
			err, unclosed = errs[i], block{slices.Clone(scanners[i].rest.text), scanners[i].rest.line}
		}
		if err = cmp.Or(err, readErr); err != nil {
			return err
		}
		if err := commit(slots[:len(round)]); err != nil {
			return err
		}
		round, following = following, round
	}
	if len(unclosed.text) > 0 {
		return errOpenQuote(unclosed.line)
	}
	return nil
}

// fill reads up to n blocks, into the buffers of some that are done with.
func (b *blockReader) fill(used []block, n int) ([]block, error) {
	var blocks []block
	for size := 0; len(blocks) < n && size < MaxLine && !b.ended; {
		var buffer []byte
		if len(blocks) < len(used) {
			buffer = used[len(blocks)].text[:0]
		}
		next, err := b.next(buffer)
		if err != nil {
			return nil, err
		}
		blocks, size = append(blocks, next), size+len(next.text)
	}
	return blocks, nil
}

// eachRow calls use with every row of data, in order. Marked lines count as data where they fill the row.
func (j *job) eachRow(t *table, use func(*scanner) error) error {
	return scan(j, t, func(whole *block, s *scanner) error {
		*whole = s.rest
		s.exhaust()
		whole.text = whole.text[:len(whole.text)-len(s.rest.text)]
		return nil
	}, func(blocks []block) error {
		for _, b := range blocks {
			for s := (scanner{dialect: t.dialect, rest: b}); s.next(); {
				if s.kind != dataLine && (s.kind != markedLine || len(s.cells) != t.width) {
					continue
				}
				if !t.fits(&s) {
					return t.errWide(&s)
				}
				if err := use(&s); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (t *table) errWide(s *scanner) error {
	return errorAt(s.line, "the row has %d fields where the table has %d; put quotes around a name that holds the delimiter", len(s.cells), t.width)
}
