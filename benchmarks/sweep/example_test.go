package sweep_test

import (
	"context"
	"fmt"
	"log"

	"github.com/netfit/netfit/benchmarks/sweep"
)

// What uneven degrees cost each schedule.
func ExampleRun() {
	result, err := sweep.Run(context.Background(), sweep.Plan{
		Studies: []sweep.Study{{
			Setting: sweep.Setting{Nodes: 1000, Alpha0: 0.4, Epsilon: 0.003},
			Vary:    sweep.Spread,
			Values:  []float64{1, 8},
		}},
		Replicates: 1,
		MaxPasses:  30,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range result.Rows {
		if row.Start == sweep.WrongMemberships && (row.Method == sweep.Classes || row.Method == sweep.Paper) {
			fmt.Printf("degrees %d to %d, %s: %.0f passes\n", row.Degrees.Min, row.Degrees.Max, row.Method, row.Passes())
		}
	}
	// Output:
	// degrees 16 to 16, vrsgd-classes: 3 passes
	// degrees 16 to 16, vrsgd-paper: 3 passes
	// degrees 16 to 128, vrsgd-classes: 4 passes
	// degrees 16 to 128, vrsgd-paper: 15 passes
}
