package report

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/sbm"
)

// BenchmarkWrite times the page, and sets that beside the time of the fit that it shows.
func BenchmarkWrite(b *testing.B) {
	for _, spec := range []planted.Spec{
		{Nodes: 1_000, Blocks: 20, Degree: 20},
		{Nodes: 20_000, Blocks: 100, Degree: 20},
		{Nodes: 1_000_000, Blocks: 200, Degree: 10},
	} {
		b.Run(fmt.Sprintf("nodes=%d", spec.Nodes), func(b *testing.B) {
			spec.Noise, spec.Tail = 0.2, 1.8
			g, _ := spec.Graph()
			start := time.Now()
			r := fitted(b, g, sbm.Options{})
			fitTime := time.Since(start)
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/fitTime.Seconds(), "%-of-fit")
			b.ReportMetric(float64(len(render(b, r, Options{})))/1e6, "page-MB")
		})
	}
}
