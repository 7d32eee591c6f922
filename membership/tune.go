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
	screenCells, rounds, maxRound, refresh, linked, alike, screened, clusterStop, groupLevels, failures, fewFailures, splitSweeps, mergeLinked, mergeSimilar, hotSweeps, descents, startPasses, trace, large, denseFloor, upperSmall, upperDescents, upperGrowth, brief, roomyStalls, fewStalls, growing, growSweeps, groupsRest, smallNodes, smallStalls, cheapAbove, fewBlocks int
	margin, marginT, groupResolution, churn, splitStop, excuse, innerShare, tolerance, temperature, groupTemperature, descendStop, mergeShare, startBlocks, startResolution, pack, roomy, cooling, groupsPay, startShare, packRoom, clear, byDegree, tight, upperHeat, frozen, boldExcuse, grownTolerance, damping, diffusion, spread, a, b                                      float64
}{screenCells: 1 << 20, rounds: 12, maxRound: 4096, refresh: 8, linked: 3, alike: 2, screened: 2, clusterStop: 20, groupLevels: 3, failures: 3, fewFailures: 4, splitSweeps: 3, mergeLinked: 1, mergeSimilar: 3, hotSweeps: 3, descents: 4, startPasses: 3, trace: 0, upperSmall: 24, upperDescents: 1, upperGrowth: 14, upperHeat: 0.5, large: 200, denseFloor: 1 << 18, roomyStalls: 3, fewStalls: 4, growing: 30, growSweeps: 1, groupsRest: 2, smallNodes: 4000, smallStalls: 6, cheapAbove: 0, fewBlocks: 20, margin: 1.5, marginT: 3, groupResolution: 1, churn: 0.15, splitStop: 0.05, excuse: 0.15, innerShare: 0.5, tolerance: 0.005, temperature: 0.9, groupTemperature: 0, descendStop: 0.002, mergeShare: 0.35, startBlocks: 0.3, startResolution: 0.03, pack: 0.1, roomy: 15, cooling: 1, groupsPay: 0.001, startShare: 0.15, packRoom: 4, clear: 5, byDegree: 1, damping: 1, diffusion: 0.9, grownTolerance: 0.0005, spread: 80, boldExcuse: 0.7, frozen: 0.015, tight: 0.5, a: 8, b: 5}

var stats struct{ visits, moves, exact int }
var began = time.Now()

var base = tune

func SetTune(text string) {
	tune = base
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
