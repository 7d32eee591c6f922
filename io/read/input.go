package read

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	bufferSize    = 32 << 10
	maxZstdWindow = 128 << 20 // the zstd command's own default limit
)

// input is a file's bytes, decompressed.
type input struct {
	*bufio.Reader
	// file and size are set where the bytes are those of a regular file.
	file  *os.File
	size  int64
	close func()
}

// head returns the first bytes, fewer if the input is shorter or broken; reading it then tells which.
func (in *input) head(n int) []byte {
	head, _ := in.Peek(n)
	return head
}

func (in *input) startsWith(signature string) bool {
	return string(in.head(len(signature))) == signature
}

func (j *job) unpack(r io.Reader) (*input, error) {
	in := &input{Reader: bufio.NewReaderSize(&stickyReader{r: r}, bufferSize), close: func() {}}
	var unpacked io.Reader
	switch {
	case in.startsWith("\x1f\x8b"):
		z, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, fmt.Errorf("damaged gzip data: %w", err)
		}
		unpacked = z
	case in.startsWith("\x28\xb5\x2f\xfd"):
		z, err := zstd.NewReader(in.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		unpacked, in.close = z, z.Close
	case in.startsWith("BZh") && bytes.HasSuffix(in.head(10), []byte("1AY&SY")):
		unpacked = bzip2.NewReader(in.Reader)
	default:
		if f, ok := r.(*os.File); ok {
			if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
				in.file, in.size = f, info.Size()
			}
		}
		return in, nil
	}
	in.Reader = bufio.NewReaderSize(&stickyReader{r: unpacked, compressed: true}, bufferSize)
	return in, nil
}

// stickyReader repeats its error, which a look ahead would otherwise use up.
type stickyReader struct {
	r          io.Reader
	compressed bool
	err        error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
		if s.compressed && s.err != nil && !errors.Is(s.err, io.EOF) {
			s.err = fmt.Errorf("the compressed data is damaged or cut short: %w", s.err)
		}
	}
	return n, s.err
}

// whole gives the input to a format that is read from its end.
func (in *input) whole() (*io.SectionReader, error) {
	if in.file != nil {
		return io.NewSectionReader(in.file, 0, in.size), nil
	}
	data, err := io.ReadAll(in)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// decode returns the input as checked UTF-8 with one kind of line end.
func (j *job) decode(in *input) (*bufio.Reader, error) {
	name := cmp.Or(j.Encoding, declaredEncoding(in.head(200)))
	e, err := findEncoding(name)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(&textReader{
		source:    transform.NewReader(in, unicode.BOMOverride(e.NewDecoder())),
		converted: name != "" || in.startsWith("\xff\xfe") || in.startsWith("\xfe\xff"),
		runner:    j.runner,
	}, sniffSize), nil
}

// declaredEncoding returns the encoding in an XML declaration. One that can be read bytewise is not UTF-16.
func declaredEncoding(head []byte) string {
	declaration, _, _ := bytes.Cut(bytes.ToLower(head), []byte("?>"))
	_, rest, _ := bytes.Cut(declaration, []byte("encoding"))
	words := bytes.FieldsFunc(rest, func(r rune) bool { return r == '"' || r == '\'' || r == '=' || r <= ' ' })
	if !bytes.HasPrefix(head, []byte("<?xml")) || len(words) == 0 || bytes.HasPrefix(words[0], []byte("utf")) {
		return ""
	}
	return string(words[0])
}
