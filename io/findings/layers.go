package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/sbm"
)

// unlikeBelow is the p-value under which layers are said to differ. It is strict, since the blocks were fitted to them.
const unlikeBelow = 0.001

// layerLines says which layers or windows carry the blocks, whether they differ, and how much the nodes move.
func layerLines(fit *sbm.Result) []string {
	if fit.Layering == nil || !fit.Divided() {
		return nil
	}
	noun, lines := "layer", []string(nil)
	if fit.Timeline != nil {
		noun = "window"
		if fit.Graph.Layers() != nil {
			noun = "layer-window"
		}
		lines = append(lines, movement(fit.Timeline))
	}
	if fit.Graph.Layers() != nil {
		lines = append(lines, carriers(fit.Layering.Layers)...)
	} else {
		idle := slices.DeleteFunc(slices.Clone(fit.Layering.Layers), func(l sbm.Layer) bool { return l.Carries() })
		lines = append(lines, fmt.Sprintf("The blocks show in %d of the %s.", len(fit.Layering.Layers)-len(idle), prose.Count(len(fit.Layering.Layers), noun)))
	}
	if p := fit.Layering.Likeness; p >= unlikeBelow {
		return append(lines, fmt.Sprintf("The %ss link the blocks alike: their affinities differ by no more than chance might (p = %.2g).", noun, p))
	}
	return append(lines, fmt.Sprintf("The %ss link the blocks in different ways, by more than chance (p < %g).", noun, unlikeBelow))
}

// carriers names the layers with and without a saving, summed over any windows.
func carriers(layers []sbm.Layer) (lines []string) {
	var named []sbm.Layer
	for _, l := range layers {
		at := slices.IndexFunc(named, func(other sbm.Layer) bool { return other.Name == l.Name })
		if at < 0 {
			at, named = len(named), append(named, sbm.Layer{Name: l.Name})
		}
		named[at].Saving += max(l.Saving, 0)
	}
	slices.SortStableFunc(named, func(a, b sbm.Layer) int { return cmp.Compare(b.Saving, a.Saving) })
	var carrying, idle []string
	for _, l := range named {
		if l.Carries() {
			carrying = append(carrying, fmt.Sprintf("%.40q (%.0f)", l.Name, l.Saving))
		} else {
			idle = append(idle, fmt.Sprintf("%.40q", l.Name))
		}
	}
	if carrying != nil {
		lines = append(lines, "These layers carry the blocks, by the nats that the blocks save in them: "+firstFew(carrying)+".")
	}
	if idle != nil {
		lines = append(lines, "These layers show the blocks no more than chance would: "+firstFew(idle)+".")
	}
	return lines
}

func firstFew(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func movement(t *sbm.Timeline) string {
	const leastSaving = 1 // nat
	movers, changes := t.Movers()
	nodes := len(t.First) - 1
	if movers == 0 {
		return "No node changes block: the windows show no movement beyond noise."
	}
	line := fmt.Sprintf("The block changes for %s of the %s, at %.3g%% of the steps from one window to the next", prose.Grouped(movers), prose.Count(nodes, "node"),
		100*float64(changes)/float64(len(t.Windows)-nodes))
	if t.Saving < leastSaving {
		return line + ", which may be noise: the description is as short with nobody moving."
	}
	return fmt.Sprintf("%s. That is beyond noise: with nobody moving, the description is %.0f nats longer.", line, t.Saving)
}
