package sbm_test

import (
	"testing"
	"time"

	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// BenchmarkFit also reports what the stages after the search cost.
func BenchmarkFit(b *testing.B) {
	for name, spec := range map[string]planted.Spec{
		"certain":   {Nodes: 20_000, Blocks: 25, Degree: 20, Noise: 0.2, Tail: 1.8},
		"uncertain": {Nodes: 20_000, Blocks: 25, Degree: 7, Noise: 0.2, Tail: 1.8},
		"sparse":    {Nodes: 4000, Blocks: 2, Degree: 6, Noise: 0.3},
	} {
		b.Run(name, func(b *testing.B) {
			g, _ := spec.Graph()
			var searched time.Time
			var after time.Duration
			options := sbm.Options{Progress: func(p sbm.Progress) {
				if p.Stage == "search" {
					searched = time.Now()
				}
			}}
			for b.Loop() {
				if _, err := sbm.Fit(b.Context(), g, options); err != nil {
					b.Fatal(err)
				}
				after += time.Since(searched)
			}
			b.ReportMetric(float64(after)/float64(2*b.N*g.EdgeCount()), "ns/end-after-search")
		})
	}
}
