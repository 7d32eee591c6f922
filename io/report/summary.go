package report

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"

	"github.com/netfit/netfit/internal/prose"
	"github.com/netfit/netfit/io/findings"
	"github.com/netfit/netfit/sbm"
)

const lengthMeaning = "The description length is the information needed to write down the blocks and then the graph: " +
	"the shorter, the better the fit. A nat is 1.44 bits."

// summarise returns, as HTML, what was found in plain words.
func summarise(r *sbm.Result, blocks []block, opts Options) string {
	var page strings.Builder
	paragraph := func(class string, sentences ...string) {
		if text := strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " "); text != "" {
			fmt.Fprintf(&page, "<p class=%q>%s</p>\n", class, markUp(text))
		}
	}
	page.WriteString("<dl class=\"facts\">\n")
	for _, fact := range facts(r) {
		fmt.Fprintf(&page, "<div><dt>%s</dt><dd>%s</dd></div>\n", html.EscapeString(fact.label), fact.value)
	}
	page.WriteString("</dl>\n")
	paragraph("note", lengthMeaning)
	if r.CutShort {
		paragraph("warning", "The time limit cut this fit short. It is the best found so far, and a full run may find better blocks.")
	}
	if !r.Converged {
		paragraph("warning", "The estimates did not converge, so treat them and their intervals with care.")
	}
	paragraph("found", blockMeaning(r), findings.Headline(r)+".", kindCounts(r, blocks), innerShare(r, blocks))
	paragraph("found", findings.Model(r)...)
	paragraph("found", findings.Certainty(r)...)
	const listedTopics = 200
	for _, topic := range findings.Topics(r, listedTopics) {
		fmt.Fprintf(&page, "<p class=\"found\">%s</p>\n", html.EscapeString(topic))
	}
	paragraph("found", slices.Concat(r.Notes, opts.Notes)...)
	if opts.Command != "" {
		fmt.Fprintf(&page, "<p class=\"note\">Made by <kbd>%s</kbd></p>\n", html.EscapeString(opts.Command))
	}
	page.WriteString("<details><summary>The model, and how the graph was read</summary>\n")
	paragraph("model", modelMeaning(r.Options.Structure), fmt.Sprintf("The seed is %d.", r.Options.Seed))
	paragraph("reading", slices.Clone(opts.Reading)...)
	page.WriteString("</details>")
	return page.String()
}

// markUp escapes text and sets its command-line flags as code, which a line break would garble.
func markUp(text string) string {
	words := strings.Split(html.EscapeString(text), " ")
	for i, word := range words {
		if flag := strings.Trim(word, "(),.;:"); strings.HasPrefix(flag, "--") || flag == "-k" {
			words[i] = strings.Replace(word, flag, "<code>"+flag+"</code>", 1)
		}
	}
	return strings.Join(words, " ")
}

type fact struct{ value, label string }

func facts(r *sbm.Result) []fact {
	g := r.Graph
	nodes, edges := fact{prose.Grouped(g.NodeCount()), "nodes"}, fact{prose.Grouped(g.EdgeCount()), "edges, undirected"}
	if sides := g.SideCounts(); g.Bipartite() {
		nodes = fact{prose.Grouped(sides[0]) + " + " + prose.Grouped(sides[1]), "nodes on two sides"}
	}
	if g.Directed() {
		edges.label = "edges, directed"
	}
	model := string(r.Options.Structure)
	if r.Options.Structure == sbm.None {
		model = "values-only"
	}
	if r.Options.Nested {
		model = "nested " + model
	}
	if r.Mixture != nil {
		model = "mixed-membership"
	}
	length := prose.Grouped(int(math.Round(math.Abs(r.DescriptionLength))))
	if r.DescriptionLength < 0 {
		length = "−" + length
	}
	blocks, noun, _ := strings.Cut(prose.Count(r.Blocks, "block"), " ")
	return []fact{nodes, edges, {blocks, noun + ", " + model + " model"}, {length, "description length, in nats"}}
}

func blockMeaning(r *sbm.Result) string {
	if r.Mixture != nil {
		return "A block is a way of connecting to the rest, and a node's share of it is the part of its edges that it has in that way."
	}
	if r.Options.Structure == sbm.None {
		return "A block is a group of nodes whose values with the rest are alike."
	}
	return "A block is a group of nodes that connect to the rest in the same way."
}

func modelMeaning(structure sbm.Structure) string {
	switch structure {
	case sbm.Plain:
		return "The plain model gives each pair of blocks one edge probability, so nodes of one block have about equally many edges."
	case sbm.Assortative:
		return "The assortative model looks for communities only, and lets the nodes of one block have many edges or few."
	case sbm.None:
		return "Only the listed pairs count as observed, and their values alone decide the blocks."
	}
	return "The degree-corrected model finds any pattern of links between blocks, and lets the nodes of one block have many edges or few."
}

// kindWords says what one block of a kind is, and what several are.
var kindWords = [kindCount][2]string{
	community: {"is a community (linking mostly inside)", "are communities (linking mostly inside)"},
	cluster:   {"is a cluster (denser than chance, but linking mostly outwards)", "are clusters (denser than chance, but linking mostly outwards)"},
	core:      {"is a core (the centre of a periphery)", "are cores (centres of a periphery)"},
	periphery: {"is a periphery (attached to better linked nodes)", "are peripheries (attached to better linked nodes)"},
	side:      {"is a side (linking across, not within)", "are sides (linking across, not within)"},
	isolated:  {"has no edges", "have no edges"},
	unclear:   {"is of no clear kind", "are of no clear kind"},
}

func kindCounts(r *sbm.Result, blocks []block) string {
	var kinds [kindCount]int
	var sides [2]int
	for _, b := range blocks {
		kinds[b.kind]++
		sides[b.side] += min(b.nodes, 1)
	}
	if r.Graph.Bipartite() {
		return fmt.Sprintf("The first side has %s and the second has %s.", prose.Count(sides[0], "block"), prose.Grouped(sides[1]))
	}
	var parts []string
	for k := community; k < kindCount; k++ {
		switch n := kinds[k]; {
		case n == 2 && r.Blocks == 2:
			return "Both " + kindWords[k][1] + "."
		case n == r.Blocks:
			return "All " + kindWords[k][1] + "."
		case n > 0:
			parts = append(parts, prose.Grouped(n)+" "+kindWords[k][min(n, 2)-1])
		}
	}
	if len(parts) == 0 {
		return ""
	}
	if last := len(parts) - 1; last > 0 {
		parts = append(parts[:last-1], parts[last-1]+" and "+parts[last])
	}
	return "Of these, " + strings.Join(parts, ", ") + "."
}

// innerShare sets the edges within blocks beside those expected from degrees alone.
func innerShare(r *sbm.Result, blocks []block) string {
	edges := float64(r.Graph.EdgeCount())
	if r.Blocks == 1 || edges == 0 || r.Graph.Bipartite() || r.Options.Structure == sbm.None {
		return ""
	}
	if !slices.ContainsFunc(blocks, func(b block) bool { return b.kind >= community && b.kind <= side }) {
		return "" // blocks carved out of noise keep more edges inside than random ones would
	}
	inner, expected := 0, 0.0
	for _, b := range blocks {
		inner += b.innerEdges
		expected += float64(b.outEnds) * float64(b.inEnds)
	}
	if !r.Graph.Directed() {
		expected /= 4 // each edge was counted in both directions
	}
	return fmt.Sprintf("Of the edges, %s stay within a block, against %s if the nodes linked at random.",
		percent(float64(inner)/edges), percent(expected/(edges*edges)))
}

func percent(share float64) string {
	if share > 0 && share < 0.01 {
		return "under 1%"
	}
	if share < 1 && share > 0.99 {
		return "over 99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
