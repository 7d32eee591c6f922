package read

import (
	"bytes"
	"fmt"
	"io"
)

const (
	// The parser holds the whole file and its tree, which takes some twenty times the room.
	maxDOTSize = 256 << 20
	// maxDOTChain bounds a -> b -> c -> …, which the parser checks by recursion.
	maxDOTChain = 1_000_000
)

// loadDOT returns a file's text for the parser, doing what that leaves out:
// it applies the limits and joins strings like "a" + "b".
func loadDOT(text io.Reader) ([]byte, error) {
	source, err := io.ReadAll(io.LimitReader(text, maxDOTSize+1))
	if err != nil {
		return nil, err
	}
	if len(source) > maxDOTSize {
		return nil, fmt.Errorf("the file is past the limit of %d MiB for DOT; save the edges as a table", maxDOTSize>>20)
	}
	joined := source[:0] // never overtakes the reading
	// open is 1 while a string goes on from the last, and owed counts the line ends between its parts.
	var depth, chain, open, owed int
	for len(source) > 0 {
		length := dotTokenLength(source)
		switch source[0] {
		case '{':
			depth++
		case '}':
			depth = max(0, depth-1)
		case ';', '\n':
			chain = 0
		case '-':
			chain++
		case '"':
			if gap := concatenation(source[length:]); gap > 0 {
				lines := countLines(source[length:][:gap])
				joined, source = append(joined, source[open:length-1]...), source[length+gap:]
				owed, open = owed+lines, 1
				continue
			}
		}
		if depth > MaxNesting {
			return nil, errDeep(countLines(joined) + 1)
		}
		if chain > 2*maxDOTChain {
			return nil, errorAt(countLines(joined)+1, "one statement has more edges than the limit of %d", maxDOTChain)
		}
		joined, source = append(joined, source[open:length]...), source[length:]
		for open = 0; owed > 0; owed-- {
			joined = append(joined, '\n')
		}
	}
	return joined, nil
}

// dotTokenLength measures the comment or string at the start of some text. Anything else has length 1.
func dotTokenLength(text []byte) int {
	switch {
	case text[0] == '"':
		for i := 1; i < len(text); i++ {
			switch text[i] {
			case '"':
				return i + 1
			case '\\':
				i++
			}
		}
	case text[0] == '<':
		for i, depth := 0, 0; i < len(text); i++ {
			switch text[i] {
			case '<':
				depth++
			case '>':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	case text[0] == '#' || bytes.HasPrefix(text, []byte("//")):
		comment, _, _ := bytes.Cut(text, []byte("\n"))
		return len(comment)
	case bytes.HasPrefix(text, []byte("/*")):
		_, rest, _ := bytes.Cut(text[2:], []byte("*/"))
		return len(text) - len(rest)
	default:
		return 1
	}
	return len(text)
}

// concatenation returns the length of a plus sign and its spaces before a string, or 0.
func concatenation(text []byte) int {
	const spaces = " \t\n"
	rest, found := bytes.CutPrefix(bytes.TrimLeft(text, spaces), []byte("+"))
	if rest = bytes.TrimLeft(rest, spaces); !found || !bytes.HasPrefix(rest, []byte(`"`)) {
		return 0
	}
	return len(text) - len(rest)
}
