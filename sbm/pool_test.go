package sbm_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/netfit/netfit/graph"
	"github.com/netfit/netfit/internal/model/planted"
	"github.com/netfit/netfit/io/read"
	"github.com/netfit/netfit/sbm"
)

func TestPooledChainsEqualLocalOnes(t *testing.T) {
	valued, _, err := read.File(t.Context(), "../testdata/lesmis.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	plain, _ := planted.Spec{Nodes: 600, Blocks: 3, Degree: 20, Noise: 0.1, Seed: 2}.Graph()
	for name, c := range map[string]struct {
		g       *graph.Graph
		options sbm.Options
	}{"disputed": {g: ring(t, 600, 3)}, "nested": {ring(t, 600, 3), sbm.Options{Nested: true}}, "agreed": {g: plain}, "valued": {g: valued}} {
		var fits []*sbm.Result
		for _, c.options.Chain = range []int{3, 1, 2} {
			fits = append(fits, mustFit(t, c.g, c.options))
		}
		c.options.Chain, c.options.Chains = 0, 3
		want := mustFit(t, c.g, c.options)
		got, err := sbm.Pool(t.Context(), fits, sbm.PoolOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got.Given, got.Graph, got.Notes = want.Given, want.Graph, want.Notes; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: pooled, %d blocks take %v nats and agree on %v; run together, %d take %v and agree on %v",
				name, got.Blocks, got.DescriptionLength, got.Agreement, want.Blocks, want.DescriptionLength, want.Agreement)
		}
	}
}

func TestPoolRefusesWhatDoesNotBelong(t *testing.T) {
	g := cliques(t, 3, 6)
	first := mustFit(t, g, sbm.Options{})
	for want, other := range map[string]*sbm.Result{
		"other data":     mustFit(t, cliques(t, 3, 7), sbm.Options{Seed: 1}),
		"another model":  mustFit(t, g, sbm.Options{Seed: 1, Structure: sbm.Plain}),
		"shares a chain": mustFit(t, g, sbm.Options{Chain: 2}),
		"cut short":      mustFit(t, g, sbm.Options{Seed: 1, TimeLimit: 1}),
	} {
		_, err := sbm.Pool(t.Context(), []*sbm.Result{first, other}, sbm.PoolOptions{})
		if refusal, ok := errors.AsType[*sbm.PoolError](err); !ok || refusal.Fit != 1 || !strings.Contains(refusal.Reason, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPoolTakesFitsFromBeforeActivities(t *testing.T) {
	valued, _, err := read.File(t.Context(), "../testdata/lesmis.csv", read.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for g, activity := range map[*graph.Graph]string{valued: sbm.NoValues, cliques(t, 3, 6): sbm.AutoValues} {
		old := mustFit(t, g, sbm.Options{Chain: 1, Activity: sbm.NoValues})
		old.Options.Activity = ""
		got, err := sbm.Pool(t.Context(), []*sbm.Result{old, mustFit(t, g, sbm.Options{Chain: 2, Activity: activity})}, sbm.PoolOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if got.Options.Activity != sbm.NoValues {
			t.Errorf("pooled under the activity %q", got.Options.Activity)
		}
	}
}
