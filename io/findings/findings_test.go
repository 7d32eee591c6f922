package findings_test

import (
	"strings"
	"testing"

	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func TestRangeOfOneNumberIsImposed(t *testing.T) {
	g, _, err := read.File(t.Context(), "../../testdata/karate.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, options := range []sbm.Options{{MaxBlocks: 1}, {MinBlocks: 3, MaxBlocks: 3}} {
		fit, err := sbm.Fit(t.Context(), g, options)
		if err != nil {
			t.Fatal(err)
		}
		text := strings.Join(append([]string{findings.Headline(fit)}, findings.Certainty(fit)...), " ")
		if !strings.HasPrefix(text, "Imposed") || strings.Contains(text, "allowed") || strings.Contains(text, "Every chain") {
			t.Errorf("%d..%d: %s", options.MinBlocks, options.MaxBlocks, text)
		}
	}
}
