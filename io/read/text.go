package read

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/netfit/netfit/internal/bulk"
)

const blockSize = 64 << 10

// textReader turns CR and CRLF into LF, and stops at bytes that are not text.
type textReader struct {
	source io.Reader
	// converted says that the source puts U+FFFD for bytes that it cannot decode.
	converted bool
	runner    bulk.Runner
	buffer    [4096]byte
	ready     []byte // checked and not yet read
	partial   []byte // the start of a character
	afterCR   bool
	lines     int
	err       error
}

func (t *textReader) Read(p []byte) (int, error) {
	for len(t.ready) == 0 {
		if t.err != nil {
			return 0, t.err
		}
		t.fill()
	}
	n := copy(p, t.ready)
	t.ready = t.ready[n:]
	return n, nil
}

func (t *textReader) fill() {
	if t.err = t.runner.Err(); t.err != nil {
		return
	}
	held := copy(t.buffer[:], t.partial)
	n, err := t.source.Read(t.buffer[held:])
	text := t.buffer[:held+n]
	whole := len(text)
	for i := len(text) - 1; err == nil && i >= max(0, len(text)-utf8.UTFMax+1); i-- {
		if !utf8.FullRune(text[i:]) {
			whole = i
		}
	}
	t.ready, t.partial, t.err = t.unifyLineEnds(text[:whole]), text[whole:], err
	if bad := t.firstFault(t.ready); bad >= 0 {
		t.ready = t.ready[:bad]
		t.err = errorAt(t.lines+countLines(t.ready)+1,
			"these bytes are not text in the encoding expected; name the file's with --encoding, such as windows-1252 or utf-16le")
	}
	if t.lines += countLines(t.ready); t.lines >= math.MaxInt32 {
		t.err = errorAt(t.lines, "the file has too many lines")
	}
}

func (t *textReader) unifyLineEnds(text []byte) []byte {
	if !t.afterCR && bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	kept := text[:0]
	for _, c := range text {
		if c == '\r' {
			kept = append(kept, '\n')
		} else if c != '\n' || !t.afterCR {
			kept = append(kept, c)
		}
		t.afterCR = c == '\r'
	}
	return kept
}

// firstFault finds a malformed character or a NUL, which is how UTF-16 without a mark shows.
func (t *textReader) firstFault(text []byte) int {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 && (!t.converted || !bytes.ContainsRune(text, utf8.RuneError)) {
		return -1
	}
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == 0 || r == utf8.RuneError && (size <= 1 || t.converted) {
			return i
		}
		i += size
	}
}

func countLines(text []byte) int { return bytes.Count(text, []byte{'\n'}) }

// block is some whole lines, each with its line end.
type block struct {
	text []byte
	line int // the number of the first
}

// blockReader cuts text into blocks.
type blockReader struct {
	source io.Reader
	rest   []byte
	lines  int
	ended  bool
}

// next appends the next block to a buffer. At the end it appends nothing.
func (b *blockReader) next(buffer []byte) (block, error) {
	start, first := len(buffer), b.lines+1
	buffer = append(buffer, b.rest...)
	b.rest = b.rest[:0]
	for !b.ended {
		searched := len(buffer)
		if searched-start > MaxLine {
			return block{}, errLongLine(first)
		}
		buffer = slices.Grow(buffer, blockSize)
		n, err := io.ReadFull(b.source, buffer[searched:searched+blockSize])
		buffer = buffer[:searched+n]
		// A wrapped end of file comes from damaged compression, and is not the end.
		b.ended = errors.Unwrap(err) == nil && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF))
		if err != nil && !b.ended {
			return block{}, err
		}
		if end := bytes.LastIndexByte(buffer[searched:], '\n'); end >= 0 && !b.ended {
			b.rest = append(b.rest, buffer[searched+end+1:]...)
			buffer = buffer[:searched+end+1]
			break
		}
	}
	if len(buffer) > start && buffer[len(buffer)-1] != '\n' {
		buffer = append(buffer, '\n')
	}
	b.lines += countLines(buffer[start:])
	return block{buffer, first}, nil
}

func errLongLine(line int) error {
	return errorAt(line, "the line is longer than the limit of %d MiB", MaxLine>>20)
}

// eachLine calls use with every line's number and its text, less the spaces around it.
func eachLine(text io.Reader, use func(line int, text []byte) error) error {
	blocks := blockReader{source: text}
	var buffer []byte
	for {
		b, err := blocks.next(buffer[:0])
		if err != nil || len(b.text) == 0 {
			return err
		}
		for text := range bytes.Lines(b.text) {
			if err := use(b.line, bytes.TrimSpace(text)); err != nil {
				return err
			}
			b.line++
		}
		buffer = b.text
	}
}
