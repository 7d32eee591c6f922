package read_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/io/read"
)

func featuresIn(t *testing.T, text string) (*graph.Features, error) {
	g, _, err := read.From(t.Context(), strings.NewReader("source,target\nann,bob\nbob,7\n"), "edges.csv", read.Options{})
	path := filepath.Join(t.TempDir(), "words.csv")
	if err != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
		t.Fatal(err)
	}
	table, err := read.FeatureFileOf(t.Context(), g, path, read.Options{})
	if err != nil {
		return nil, err
	}
	return table.Of(g)
}

var featureSpellings = []string{
	"node,feature,count\nann,cat,2\nbob,dog,1\nbob,cat,1\n",
	"\ufeffnode;word;n\r\nbob;cat;1\r\nann;cat;1,5\r\nann;cat;0,5\r\nbob;dog;1\r\nann;dog;0\r\n",
	"person,tag\nann,cat\nbob,dog\nann,cat\nbob,cat\nzoe,cat\n",
	"ann\tcat\t2\nbob\tdog\t1\nbob\tcat\t1\n",
	"ann cat\nbob dog\nann cat\nbob cat\n",
	"count,feature,node,seen\n2,cat,ann,x\n1,dog,bob,x\n1,cat,bob,x\n",
	"feature,node\ncat,ann\ncat,ann\ncat,bob\ndog,bob\n",
}

func TestFeaturesAreTheSameHoweverTheyAreSaved(t *testing.T) {
	for _, text := range featureSpellings {
		if f, err := featuresIn(t, text); fmt.Sprint(f) != "&{[cat dog] [0 0 1 3] [0 0 1] [2 1 1]}" {
			t.Errorf("%q gives %v, %v", text, f, err)
		}
	}
}

func TestKnownLabelsAreNotTakenForNodes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "known.csv")
	if err := os.WriteFile(path, []byte("node,label\n1,0\n2,1\n3,0\n9,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	g, _, err := read.From(t.Context(), strings.NewReader("source,target\n0,1\n1,2\n2,3\n"), "edges.csv", read.Options{Nodes: path})
	if err != nil || g.Attributes()[0].Name != "label" {
		t.Errorf("the column of nodes became an attribute, or: %v", err)
	}
}

func TestMostLabelsMayBeUnknown(t *testing.T) {
	for _, delimiter := range []string{",", "\t", ";"} {
		path := filepath.Join(t.TempDir(), "known.csv")
		if err := os.WriteFile(path, []byte(strings.ReplaceAll("node,label\n0,\n1,\n2,a\n3,\n4,\n5,\n", ",", delimiter)), 0o600); err != nil {
			t.Fatal(err)
		}
		g, _, err := read.From(t.Context(), strings.NewReader("source,target\n0,1\n1,2\n2,3\n"), "edges.csv", read.Options{Nodes: path})
		if err != nil || g.NodeCount() != 6 || len(g.Attributes()) != 1 || g.Attributes()[0].Texts[2] != "a" {
			t.Errorf("with %q the rows were taken for names, or: %v", delimiter, err)
		}
	}
}

func FuzzFeatures(f *testing.F) {
	for _, text := range featureSpellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if features, err := featuresIn(t, text); err == nil && features.Check(3) != nil {
			t.Errorf("%q gives the malformed %v", text, features)
		}
	})
}
