package sheet_test

import (
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/netfit/netfit/internal/parallel"
	"github.com/netfit/netfit/internal/sheet"
)

func TestGuard(t *testing.T) {
	for text, want := range map[string]string{
		"=SUM(A1)": "'=SUM(A1)", "@home": "'@home", "-1+2": "'-1+2", "+x": "'+x", "-": "'-", "'=A": "''=A",
		"-5": "-5", "+4.5": "+4.5", "007": "007", "'tis": "'tis", "a=b": "a=b", "<script>": "<script>", "": "",
	} {
		if got := sheet.Guard(text); got != want {
			t.Errorf("Guard(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzTextSurvivesCSV(f *testing.F) {
	for _, text := range []string{"=A", "''=A", "'-5", `a,"b"`, "two\nlines", "#x", "-1;=2"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "\r\n") {
			t.Skip("encoding/csv folds this line end")
		}
		reader := csv.NewReader(strings.NewReader(string(sheet.AppendText(nil, text)) + ",1\n"))
		reader.Comment = '#'
		row, err := reader.Read()
		if err != nil || len(row) != 2 || sheet.Original(row[0]) != text {
			t.Fatalf("%q came back as %q, %v", text, row, err)
		}
		if strings.IndexAny(row[0], "=@\t\r") == 0 {
			t.Errorf("%q starts like a formula", row[0])
		}
	})
}

func TestRowsKeepTheirOrder(t *testing.T) {
	pool := parallel.NewPool(0)
	defer pool.Close()
	table := sheet.Table{Header: "n", Rows: 50_001, AppendRow: sheet.AppendInt[int]}
	var got, want strings.Builder
	if err := table.Write(t.Context(), &got, pool); err != nil {
		t.Fatal(err)
	}
	want.WriteString("n\n")
	for i := range table.Rows {
		want.WriteString(strconv.Itoa(i) + "\n")
	}
	if got.String() != want.String() {
		t.Error("the rows differ from those written one by one")
	}
}
