package read

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook or a Parquet page may unpack to this many times its size, and to this much in any case.
const (
	maxExpansion  = 200
	freeExpansion = 64 << 20
)

func (j *job) openSheet(data *io.SectionReader) (rows *rowText, err error) {
	defer contain("xlsx", &err)
	limit := freeExpansion + maxExpansion*data.Size()
	// Equal limits keep excelize from spilling into temporary files.
	book, err := excelize.OpenReader(data, excelize.Options{RawCellValue: true, UnzipSizeLimit: limit, UnzipXMLSizeLimit: limit})
	if err != nil {
		return nil, fmt.Errorf("the file is not a sound xlsx workbook: %w", err)
	}
	name, err := j.chooseSheet(book)
	if err != nil {
		return nil, err
	}
	j.note("Read the sheet %q of an xlsx workbook (--sheet).", name)
	dates := dateColumns(book, name)
	if rows, err = sheetRows(book, name, true); err != nil {
		return nil, err
	}
	stored, merged := rows.next, mergedCells{book: book, sheet: name}
	rows.next = func() ([]string, error) {
		cells, err := stored()
		if err == nil {
			err = merged.fill(cells)
		}
		for _, column := range dates {
			if column < len(cells) && isNumber(cells[column]) {
				cells[column] = timeMark + cells[column]
			}
		}
		return cells, err
	}
	return rows, nil
}

// mergedCells repeats a cell down the rows that it is merged over, as pandas merges a group's key.
type mergedCells struct {
	book  *excelize.File
	sheet string
	// bottoms gives the last row of the range that starts at a column and a row. Loading it takes the whole sheet, so it waits for a need.
	bottoms map[[2]int]int
	// above is the last row's first cells, and until the row to which each is merged.
	above [maxEndColumn]string
	until [maxEndColumn]int
	row   int
}

func (m *mergedCells) fill(cells []string) (err error) {
	m.row++
	for column := range min(len(cells), maxEndColumn) {
		if cells[column] != "" || m.above[column] == "" {
			continue
		}
		if m.bottoms == nil {
			err = m.load()
		}
		if m.until[column] = max(m.until[column], m.bottoms[[2]int{column + 1, m.row - 1}]); m.until[column] >= m.row {
			cells[column] = m.above[column]
		}
	}
	clear(m.above[copy(m.above[:], cells):])
	return err
}

func (m *mergedCells) load() (err error) {
	defer contain("xlsx", &err)
	m.bottoms = map[[2]int]int{}
	ranges, err := m.book.GetMergeCells(m.sheet, true)
	for _, r := range ranges {
		column, top, _ := excelize.CellNameToCoordinates(r.GetStartAxis()) // the library has checked both
		_, m.bottoms[[2]int{column, top}], _ = excelize.CellNameToCoordinates(r.GetEndAxis())
	}
	return err
}

// timeMark makes a word of a time that is stored as a number, so that it is never taken for a value.
const timeMark = "time "

// dateColumns returns the columns whose numbers are shown as dates or times.
func dateColumns(book *excelize.File, name string) (columns []int) {
	stored, shown := topRows(book, name, true), topRows(book, name, false)
	for i := range min(len(stored), len(shown)) {
		for column := range min(len(stored[i]), len(shown[i])) {
			if text := shown[i][column]; isNumber(stored[i][column]) && !isNumber(text) && len(text) > 3 && strings.ContainsAny(text[1:], "-/:") {
				columns = append(columns, column)
			}
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// sheetRows gives a sheet's cells as they are stored, or else as they are shown.
func sheetRows(book *excelize.File, name string, stored bool) (*rowText, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	return &rowText{
		next: func() (cells []string, err error) {
			defer contain("xlsx", &err)
			if !rows.Next() {
				return nil, cmp.Or(rows.Error(), io.EOF)
			}
			return rows.Columns(excelize.Options{RawCellValue: stored})
		},
		close: func() { _ = rows.Close() },
	}, nil
}

// chooseSheet returns the only sheet that holds a table, or else the only one that is plainly of edges.
func (j *job) chooseSheet(book *excelize.File) (string, error) {
	names := book.GetSheetList()
	if j.Sheet != "" {
		if i := indexFold(names, j.Sheet); i >= 0 {
			return names[i], nil
		}
		return "", fmt.Errorf("--sheet %q is not among the sheets %.60q", j.Sheet, names)
	}
	switch len(names) {
	case 0:
		return "", errors.New("the file is an Office document without sheets")
	case 1:
		return names[0], nil
	}
	var tables, edges []string
	for _, name := range names {
		top := topRows(book, name, true)
		if visible, _ := book.GetSheetVisible(name); !visible || len(top) == 0 {
			continue
		}
		tables = append(tables, name)
		if hasWord(name, " edges edge edgelist links ties ") || slices.ContainsFunc(top, func(cells []string) bool { return findEnds(cells) != nil }) {
			edges = append(edges, name)
		}
	}
	switch {
	case len(tables) == 0:
		return names[0], nil
	case len(tables) == 1:
		return tables[0], nil
	case len(edges) == 1:
		return edges[0], nil
	}
	return "", fmt.Errorf("each of the sheets %.60q holds a table; choose with --sheet", tables)
}

// topRows returns those of a sheet's first rows that fill two cells or more.
func topRows(book *excelize.File, name string, stored bool) (top [][]string) {
	rows, err := sheetRows(book, name, stored)
	if err != nil {
		return nil
	}
	defer rows.close()
	for i := 0; i < sampleRows && len(top) < maxTitleRows; i++ {
		if cells, err := rows.next(); err == nil && (row{cells: cells}).filled() >= 2 {
			top = append(top, cells)
		}
	}
	return top
}

// contain turns a library's panic over a damaged file into an error. Defer it.
func contain(format string, err *error) {
	if fault := recover(); fault != nil {
		*err = fmt.Errorf("the file is not sound %s: %v", format, fault)
	}
}
