package read

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
)

// hasRoot returns a test for XML with the given root element.
func hasRoot(name string) func([]byte) bool {
	return func(head []byte) bool {
		if !bytes.HasPrefix(bytes.TrimSpace(head), []byte("<")) {
			return false
		}
		root, err := newXMLReader(bufio.NewReader(bytes.NewReader(head))).child()
		return err == nil && root != nil && root.name == name
	}
}

// xmlReader walks a document element by element, within the limits on depth and length.
type xmlReader struct {
	decoder *xml.Decoder
	source  *meteredReader
	depth   int
	// text, unless nil, collects character data.
	text *bytes.Buffer
}

// meteredReader stops a token from growing without bound.
type meteredReader struct {
	*bufio.Reader
	used int
}

var errLongToken = errors.New("token too long")

func (m *meteredReader) ReadByte() (byte, error) {
	if m.used++; m.used > MaxLine {
		return 0, errLongToken
	}
	return m.Reader.ReadByte()
}

type element struct {
	name       string
	attributes []xml.Attr
	line       int
}

func (e *element) get(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func newXMLReader(text *bufio.Reader) *xmlReader {
	x := &xmlReader{source: &meteredReader{Reader: text}}
	x.decoder = xml.NewDecoder(x.source)
	x.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	return x
}

// child returns the next element to start, or nil once the current one ends.
func (x *xmlReader) child() (*element, error) {
	for {
		if x.text == nil {
			x.source.used = 0
		}
		line, _ := x.decoder.InputPos()
		token, err := x.decoder.Token()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, errorAt(syntax.Line, "the XML is malformed: %s", syntax.Msg)
		}
		if errors.Is(err, errLongToken) {
			return nil, errLongLine(line)
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if x.depth++; x.depth > MaxNesting {
				return nil, errDeep(line)
			}
			return &element{token.Name.Local, token.Attr, line}, nil
		case xml.EndElement:
			x.depth--
			return nil, nil
		case xml.CharData:
			if x.text != nil {
				x.text.Write(token)
			}
		}
	}
}

// children calls visit with each child of the current element, and skips what visit leaves of it.
func (x *xmlReader) children(visit func(*element) error) error {
	for depth := x.depth; x.depth >= depth; {
		e, err := x.child()
		if err == nil && e != nil && x.depth == depth+1 {
			err = visit(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// content returns the text inside the current element, that of its children included.
func (x *xmlReader) content() (string, error) {
	x.text = &bytes.Buffer{}
	defer func() { x.text = nil }()
	err := x.children(func(*element) error { return nil })
	return x.text.String(), err
}

// root calls visit with each child of the root element, which must have the given name.
func (x *xmlReader) root(name string, visit func(*element) error) error {
	e, err := x.child()
	if errors.Is(err, io.EOF) || err == nil && (e == nil || e.name != name) {
		return errors.New("the file has no <" + name + "> element at its root; name its format with --format")
	}
	if err != nil {
		return err
	}
	return x.children(visit)
}

func errSecondGraph(line int) error {
	return errorAt(line, "a second graph starts here; give each graph a file of its own")
}
