package graph_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
)

func TestAttributesAreReadAsPeopleWriteThem(t *testing.T) {
	for texts, want := range map[string]string{
		"1|2.0|NA|":      `[1 2 NaN NaN] ["1" "2" "" ""]`,
		"1,5|2,250|None": `[1.5 2.25 NaN] ["1,5" "2,250" ""]`,
		"1,500|12|?":     `[1500 12 NaN] ["1,500" "12" ""]`,
		"red|None|n/a":   `[] ["red" "None" ""]`,
		"1|inf":          `[] ["1" "inf"]`,
	} {
		a := graph.Attribute{Texts: strings.Split(texts, "|")}
		if got := fmt.Sprintf("%v %q", a.Numbers(), a.Categories()); got != want {
			t.Errorf("%s is read as %s, want %s", texts, got, want)
		}
	}
}

func TestPairCovariates(t *testing.T) {
	ages, pairs := []graph.Attribute{{Name: "Age", Texts: []string{"30", "30.0", "41", ""}}}, []graph.Edge{{0, 1}, {1, 2}, {2, 3}}
	for name, want := range map[string]string{"same:age": "[1 0 NaN]", "difference:Age": "[0 11 NaN]"} {
		if column, err := graph.PairCovariate(name, ages, pairs); err != nil || fmt.Sprint(column.Numbers) != want {
			t.Errorf("%s is %v (%v), want %s", name, column.Numbers, err, want)
		}
	}
}
