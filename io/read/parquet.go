package read

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/netfit/netfit/internal/bulk"
)

// parquetRows gives the columns of a Parquet file that hold one value a row.
type parquetRows struct {
	// places gives each leaf's place among the cells, or -1, and spellers each cell's text.
	places   []int
	spellers []func(parquet.Value) string
	groups   []parquet.RowGroup
	current  parquet.Rows
	buffer   []parquet.Row
	waiting  []parquet.Row
}

func (j *job) openParquet(data *io.SectionReader) (text *rowText, err error) {
	defer contain("Parquet", &err)
	file, err := parquet.OpenFile(data, data.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err == nil {
		err = checkPages(file)
	}
	if err != nil {
		return nil, fmt.Errorf("the file is not sound Parquet: %w", err)
	}
	if err := checkSize(0, 0, int(min(file.NumRows(), int64(maxCount)))); err != nil {
		return nil, err
	}
	p := &parquetRows{groups: file.RowGroups(), buffer: make([]parquet.Row, 256)}
	p.places = slices.Repeat([]int{-1}, len(file.Schema().Columns()))
	var header []string
	isHalf := map[string]bool{} // the library's own types leave this one out
	for _, element := range file.Metadata().Schema {
		if _, ok := element.LogicalType.Value.(*format.Float16Type); ok {
			isHalf[element.Name] = true
		}
	}
	for _, c := range file.Root().Columns() {
		if c.Leaf() && !c.Repeated() && !strings.HasPrefix(c.Name(), "__index_level_") { // pandas' row names
			spell := func(v parquet.Value) string { return spellValue(v, c.Type()) }
			if isHalf[c.Name()] {
				spell = spellHalf
			}
			p.places[c.Index()], p.spellers, header = len(header), append(p.spellers, spell), append(header, c.Name())
		}
	}
	j.Header = yes
	j.note("Read the file as Parquet (--format).")
	cells, started := header, false
	return &rowText{
		next: func() ([]string, error) {
			if !started {
				started = true
				return cells, nil
			}
			return cells, p.next(cells)
		},
		close: p.closeGroup,
	}, nil
}

// checkPages refuses sizes that the file cannot hold, since the library allocates whatever a page claims.
func checkPages(file *parquet.File) error {
	var data []byte
	room := file.Size()
	for _, group := range file.Metadata().RowGroups {
		for _, chunk := range group.Columns {
			size := chunk.MetaData.TotalCompressedSize
			if room -= size; size < 0 || room < 0 {
				return errPageSize
			}
			data = bulk.Resized(data, int(size))
			if _, err := file.ReadAt(data, cmp.Or(chunk.MetaData.DictionaryPageOffset, chunk.MetaData.DataPageOffset)); err != nil {
				return err
			}
			if err := checkChunk(data); err != nil {
				return err
			}
		}
	}
	return nil
}

var errPageSize = errors.New("a page claims a size that the file does not have")

func checkChunk(data []byte) error {
	for len(data) > 0 {
		var page format.PageHeader
		reader := (&thrift.CompactProtocol{}).NewReaderFromBytes(data)
		if err := thrift.NewDecoder(reader).Decode(&page); err != nil {
			return err
		}
		size := int64(page.CompressedPageSize)
		values := max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues)
		if data = data[reader.BytesRead():]; size < 0 || size > int64(len(data)) ||
			max(int64(page.UncompressedPageSize), 8*int64(values)) > freeExpansion+maxExpansion*size {
			return errPageSize
		}
		data = data[size:]
	}
	return nil
}

func (p *parquetRows) closeGroup() {
	if p.current != nil {
		_ = p.current.Close()
		p.current = nil
	}
}

func (p *parquetRows) next(cells []string) (err error) {
	defer contain("Parquet", &err)
	for len(p.waiting) == 0 {
		if p.current == nil {
			if len(p.groups) == 0 {
				return io.EOF
			}
			p.current, p.groups = p.groups[0].Rows(), p.groups[1:]
		}
		n, err := p.current.ReadRows(p.buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			return fmt.Errorf("the file is not sound Parquet: %w", err)
		}
		if p.waiting = p.buffer[:n]; n == 0 {
			p.closeGroup()
		}
	}
	clear(cells)
	for _, v := range p.waiting[0] {
		if place := p.places[v.Column()]; place >= 0 && !v.IsNull() {
			cells[place] = p.spellers[place](v)
		}
	}
	p.waiting = p.waiting[1:]
	return nil
}

func spellHalf(v parquet.Value) string {
	return strconv.FormatFloat(float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()), 'f', -1, 32)
}

func spellValue(v parquet.Value, t parquet.Type) string {
	var logical any
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch logical := logical.(type) {
	case *format.DecimalType:
		return unscaled(v).String() + "e" + strconv.Itoa(-int(logical.Scale))
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return timeMark + v.String()
	case *format.IntType:
		if !logical.IsSigned && v.Kind() == parquet.Int32 {
			return strconv.FormatUint(uint64(v.Uint32()), 10)
		} else if !logical.IsSigned {
			return strconv.FormatUint(v.Uint64(), 10)
		}
	case *format.StringType, *format.EnumType:
		return string(v.ByteArray())
	}
	switch v.Kind() {
	case parquet.Double:
		return strconv.FormatFloat(v.Double(), 'f', -1, 64)
	case parquet.Float:
		return strconv.FormatFloat(float64(v.Float()), 'f', -1, 32)
	case parquet.FixedLenByteArray, parquet.Int96:
		return fmt.Sprintf("0x%x", v.Bytes())
	case parquet.ByteArray:
		if text := v.ByteArray(); (&textReader{}).firstFault(text) >= 0 {
			return fmt.Sprintf("0x%x", text)
		}
	}
	return v.String()
}

// unscaled returns a decimal's digits, which bytes hold in big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	digits := v.ByteArray()
	n := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return n
}
