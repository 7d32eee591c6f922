package membership

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"
)

var tune = struct {
	screenCells, rounds, maxRound, refresh, linked, alike, screened, clusterStop, groupLevels, failures, splitSweeps, seedLevels     int
	mergeLinked, mergeSimilar, stalls, hotSweeps, descents, startPasses, start, trace                                                int
	margin, marginT, groupResolution, churn, splitStop, excuse, innerShare, seedResolution, tolerance, temperature, groupTemperature float64
	descendStop, mergeShare, startBlocks, startResolution, pack                                                                      float64
	a, b, c, d                                                                                                                       float64
}{
	screenCells: 1 << 20, rounds: 16, maxRound: 4096, refresh: 8, linked: 3, alike: 2, screened: 2, clusterStop: 20, groupLevels: 2, failures: 2, splitSweeps: 4, seedLevels: 0,
	mergeLinked: 1, mergeSimilar: 3, stalls: 1, hotSweeps: 2, descents: 3, startPasses: 3, start: 0,
	margin: 1, marginT: 3, groupResolution: 1, churn: 0.3, splitStop: 0.05, excuse: 0.3, innerShare: 0.3, seedResolution: 2, tolerance: 0.01, temperature: 0.8,
	descendStop: 0.002, mergeShare: 0.3, startBlocks: 1, startResolution: 0.3, pack: 0.1,
}

var stats struct{ visits, moves, exact int }
var began = time.Now()

func SetTune(text string) {
	for _, kv := range strings.Fields(text) {
		k, v, _ := strings.Cut(kv, "=")
		f := reflect.ValueOf(&tune).Elem().FieldByName(k)
		x, _ := strconv.ParseFloat(v, 64)
		if f.Kind() == reflect.Int {
			*(*int)(unsafe.Pointer(f.UnsafeAddr())) = int(x)
		} else {
			*(*float64)(unsafe.Pointer(f.UnsafeAddr())) = x
		}
	}
}

func (s *searcher) trace(what string) {
	if tune.trace > 0 && (s.wiring != uniform || tune.trace > 1) {
		d := time.Since(began)
		fmt.Fprintf(os.Stderr, "%-10s K=%4d dl=%.0f  %.1fms visits=%.2f moves=%.2f exact=%.2f\n", what, s.occupied, s.cost()+s.fixedCost(nil), d.Seconds()*1e3, float64(stats.visits)/float64(s.nodes), float64(stats.moves)/float64(s.nodes), float64(stats.exact)/float64(s.nodes))
		stats.visits, stats.moves, stats.exact = 0, 0, 0
		began = time.Now()
	}
}
