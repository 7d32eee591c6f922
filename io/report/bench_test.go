package report

import (
	"fmt"
	"io"
	"testing"

	"github.com/netfit/netfit/internal/planted"
)

// BenchmarkWrite times the page alone, on planted blocks.
func BenchmarkWrite(b *testing.B) {
	for _, spec := range []planted.Spec{
		{Nodes: 1_000, Blocks: 20, Degree: 20},
		{Nodes: 20_000, Blocks: 100, Degree: 20},
		{Nodes: 1_000_000, Blocks: 2_000, Degree: 20},
	} {
		b.Run(fmt.Sprintf("nodes=%d", spec.Nodes), func(b *testing.B) {
			spec.Noise, spec.Tail = 0.2, 1.8
			r := resultOf(spec.Graph())
			b.ReportAllocs()
			for b.Loop() {
				if err := Write(io.Discard, r, Options{}); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(len(render(b, r, Options{})))/1e6, "page-MB")
		})
	}
}
