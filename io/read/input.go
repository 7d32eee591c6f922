package read

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/netfit/netfit/internal/prose"
)

const (
	bufferSize    = 32 << 10
	maxZstdWindow = 128 << 20 // the zstd command's own default limit
)

// input is a file's bytes, decompressed.
type input struct {
	*bufio.Reader
	// data and size are set where the bytes can be read in any order, as a regular file's can.
	data  io.ReaderAt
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
	if f, ok := r.(*os.File); ok {
		if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
			in.data, in.size = f, info.Size()
		}
	}
	j.extension = extension(j.account.File)
	var unpacked io.Reader
	var err error
	switch head := in.head(10); {
	case in.startsWith("\x1f\x8b"):
		unpacked, err = gzip.NewReader(in.Reader)
	case in.startsWith("\x28\xb5\x2f\xfd"), len(head) > 4 && head[0]>>4 == 5 && string(head[1:4]) == "\x2a\x4d\x18": // or a frame to skip
		var z *zstd.Decoder
		z, err = zstd.NewReader(in.Reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		unpacked, in.close = z, z.Close
	case in.startsWith("BZh") && bytes.HasSuffix(head, []byte("1AY&SY")):
		unpacked = bzip2.NewReader(in.Reader)
	case in.startsWith("\xfd7zXZ"):
		unpacked, err = xz.NewReader(&xzSource{Reader: in.Reader})
	case in.startsWith(zipSignature):
		member, err := in.onlyMember()
		if member == nil {
			return in, err
		}
		j.extension = extension(member.Name)
		if unpacked, err = member.Open(); err != nil {
			return nil, fmt.Errorf("cannot unpack %.80q from the zip archive: %w", member.Name, err)
		}
	default:
		return in, nil
	}
	if err != nil {
		return nil, damaged(err)
	}
	return &input{Reader: bufio.NewReaderSize(&stickyReader{r: unpacked, compressed: true}, bufferSize), close: in.close}, nil
}

func damaged(err error) error {
	return fmt.Errorf("the compressed data is damaged or cut short: %w", err)
}

// xzSource fails unless its bytes end as an xz stream does, since the library takes a cut between blocks for the end.
type xzSource struct {
	io.Reader
	last byte // but for padding
}

func (x *xzSource) Read(p []byte) (int, error) {
	n, err := x.Reader.Read(p)
	if filled := bytes.TrimRight(p[:n], "\x00"); len(filled) > 0 {
		x.last = filled[len(filled)-1]
	}
	if errors.Is(err, io.EOF) && x.last != 'Z' {
		err = errors.New("the stream has no footer")
	}
	return n, err
}

const zipSignature = "PK\x03\x04"

// onlyMember returns the one file in a zip archive, or nil if the archive is a workbook.
func (in *input) onlyMember() (*zip.File, error) {
	data, err := in.whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(data, data.Size())
	if err != nil {
		return nil, fmt.Errorf("the file is not a sound xlsx workbook or zip archive: %w", err)
	}
	var member *zip.File
	var names []string
	for _, f := range archive.File {
		switch {
		case f.Name == "[Content_Types].xml":
			return nil, nil
		case f.Name == "mimetype":
			return nil, notRead("an OpenDocument file", saveTable)
		case path.Ext(f.Name) == ".npy":
			return nil, notRead("a NumPy or SciPy .npz archive", saveArray)
		case !f.FileInfo().IsDir() && !strings.HasPrefix(path.Base(f.Name), "."): // macOS adds hidden files
			member, names = f, append(names, f.Name)
		}
	}
	if len(names) != 1 {
		return nil, fmt.Errorf("the zip archive holds %s, %.60q; unpack it, and name one", prose.Count(len(names), "file"), names[:min(len(names), 10)])
	}
	return member, nil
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
			s.err = damaged(s.err)
		}
	}
	return n, s.err
}

// whole gives the input to a format that is read from its end.
func (in *input) whole() (*io.SectionReader, error) {
	if in.data == nil {
		data, err := io.ReadAll(in)
		if err != nil {
			return nil, err
		}
		in.data, in.size = bytes.NewReader(data), int64(len(data))
		in.Reset(bytes.NewReader(data))
	}
	return io.NewSectionReader(in.data, 0, in.size), nil
}

var xmlEncoding = regexp.MustCompile(`^<\?xml[^>]*encoding\s*=\s*["']([^"']+)`)

// decode returns the input as checked UTF-8 with one kind of line end.
func (j *job) decode(in *input) (*bufio.Reader, error) {
	name := j.Encoding
	// A declaration that can be read bytewise is not in UTF-16, whatever it says.
	if declared := xmlEncoding.FindSubmatch(in.head(200)); name == "" && declared != nil && !bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		name = string(declared[1])
	}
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
