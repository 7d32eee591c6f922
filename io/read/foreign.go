package read

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// Remedies for a format that is not read.
const (
	saveTable = "save the table as CSV, xlsx or Parquet"
	saveArray = "save the matrix as text or in Matrix Market format"
	saveGraph = "save the graph as GraphML or as a table of edges"
	unpackIt  = "unpack it first"
)

func notRead(kind, remedy string) error {
	return fmt.Errorf("the file is %s, which is not read; %s", kind, remedy)
}

// refuseOtherBinary names the kinds of file that would otherwise pass for text in a wrong encoding.
func refuseOtherBinary(head []byte) error {
	for _, f := range []struct {
		at                      int
		signature, kind, remedy string
	}{
		{0, "\xd0\xcf\x11\xe0", "an old (.xls) or encrypted Excel workbook", saveTable},
		{0, "ARROW1\x00", "a Feather or Arrow table", saveTable},
		{0, "SQLite format 3\x00", "an SQLite database", saveTable},
		{0, "<stata_dta>", "a Stata table", saveTable},
		{0, "$FL2@(#)", "an SPSS table", saveTable},
		{0, "%PDF-", "a PDF", saveTable},
		{0, "\x93NUMPY", "a NumPy .npy array", saveArray},
		{0, "\x89HDF", "an HDF5 file", saveArray},
		{124, "\x00\x01IM", "a MATLAB file", saveArray},
		{124, "\x00\x02IM", "a MATLAB file", saveArray},
		{0, "\x80\x04\x95", "a Python pickle", saveGraph},
		{0, "\x80\x05\x95", "a Python pickle", saveGraph},
		{0, "X\n\x00\x00\x00", "an R .rds file", saveGraph},
		{4, "\nX\n\x00\x00\x00", "an R workspace", saveGraph},
		{0, "7z\xbc\xaf", "a 7z archive", unpackIt},
		{0, "Rar!\x1a", "a RAR archive", unpackIt},
		{0, "\x1f\x8b", "compressed twice", unpackIt},
		{257, "ustar\x00", "a tar archive", unpackIt},
		{257, "ustar  \x00", "a tar archive", unpackIt},
	} {
		if bytes.HasPrefix(head[min(len(head), f.at):], []byte(f.signature)) {
			return notRead(f.kind, f.remedy)
		}
	}
	return nil
}

// refuseOtherText names the kinds of text that would otherwise be cut into a table of nonsense.
func refuseOtherText(head []byte) error {
	start := string(bytes.ToLower(bytes.TrimSpace(head[:min(len(head), 512)])))
	startsWith := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(s string) bool { return strings.HasPrefix(start, s) })
	}
	switch {
	case startsWith("<?xml", "<!doctype", "<html"):
		return notRead("a web page, or XML other than GraphML and GEXF", saveGraph)
	case startsWith("nodedef>"):
		return notRead("GDF", saveGraph)
	case startsWith("{\"", "{\n", "[{", "[\n"):
		return notRead("JSON", saveGraph)
	}
	return nil
}
