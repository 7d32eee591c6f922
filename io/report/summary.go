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

// summarise returns, as HTML, what was found in plain words.
func summarise(r *sbm.Result, blocks []block, opts Options) string {
	var page strings.Builder
	model := traitsOf(r)
	paragraph := func(class string, sentences ...string) {
		if text := strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " "); text != "" {
			fmt.Fprintf(&page, "<p class=%q>%s</p>\n", class, markUp(text))
		}
	}
	page.WriteString("<dl class=\"facts\">\n")
	for _, fact := range facts(r, model) {
		fmt.Fprintf(&page, "<div><dt>%s</dt><dd>%s</dd></div>\n", html.EscapeString(fact.label), fact.value)
	}
	page.WriteString("</dl>\n")
	paragraph("note", lengthMeaning(r))
	if r.CutShort {
		paragraph("warning", "The time limit cut this fit short. These are the best blocks so far, and a full run may give better ones.")
	}
	if !r.Converged {
		paragraph("warning", "The estimates did not converge, so treat them and their intervals with care.")
	}
	paragraph("finding", model.blockMeaning, headline(r), kindCounts(r, blocks), innerShare(r, blocks))
	for _, sentences := range [][]string{findings.Model(r), findings.Certainty(r)} {
		paragraph("finding", withTermsExplained(sentences)...)
	}
	paragraph("finding", slices.Concat(r.Notes, opts.Notes)...)
	if opts.Command != "" {
		fmt.Fprintf(&page, "<p class=\"note\">Made by <kbd>%s</kbd></p>\n", html.EscapeString(opts.Command))
	}
	page.WriteString("<details><summary>The model, and how the graph was read</summary>\n")
	paragraph("model", model.meaning, fmt.Sprintf("The seed is %d.", r.Options.Seed))
	paragraph("reading", slices.Clone(opts.Reading)...)
	page.WriteString("</details>")
	return page.String()
}

func lengthMeaning(r *sbm.Result) string {
	less := ""
	if slices.ContainsFunc(r.Attributes, func(a sbm.AttributeUse) bool { return a.Strength > 0 }) {
		less = ", less what the blocks save on the attributes"
	}
	return "The description length is the information needed to write down the blocks and then the graph" + less +
		": the shorter, the better the fit. A nat is 1.44 bits."
}

// headline calls blocks found only if other searches could have contradicted them. A page is read without its command.
func headline(r *sbm.Result) string {
	if findings.MayCallSure(r) {
		return findings.Headline(r) + "."
	}
	return strings.NewReplacer("Found", "Fitted", "found", "fitted").Replace(findings.Headline(r)) + "."
}

// terms are those that the findings may use before any figure explains them.
var terms = [][2]string{
	{"chain", "A chain is one independent search."},
	{"affinities", "An affinity is the edges between two blocks over the number expected from their degrees."},
	{"an activity", "A node's activity raises or lowers the values on all its edges."},
	{"multiplicities", "As a multiplicity, a count of n stands for n edges."},
}

func withTermsExplained(sentences []string) []string {
	text := strings.Join(sentences, " ")
	for _, term := range terms {
		if strings.Contains(text, " "+term[0]) {
			sentences = append(sentences, term[1])
		}
	}
	return sentences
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

func facts(r *sbm.Result, model traits) []fact {
	g := r.Graph
	nodes, edges := fact{prose.Grouped(g.NodeCount()), "nodes"}, fact{prose.Grouped(g.EdgeCount()), "edges, undirected"}
	if sides := g.SideCounts(); g.Bipartite() {
		nodes = fact{prose.Grouped(sides[0]) + " + " + prose.Grouped(sides[1]), "nodes on two sides"}
	}
	if g.Directed() {
		edges.label = "edges, directed"
	}
	if model.Repeats || g.Layered() {
		edges.label += ", counting each repeat of a pair"
	}
	length := prose.Grouped(int(math.Round(math.Abs(r.DescriptionLength))))
	if r.DescriptionLength < 0 {
		length = "−" + length
	}
	lengthLabel := "description length, in nats"
	if model.Mixed {
		lengthLabel = "description length without mixing, in nats"
	}
	blocks, noun, _ := strings.Cut(prose.Count(r.Blocks, "block"), " ")
	return []fact{nodes, edges, {blocks, noun + ", " + model.name + " model"}, {length, lengthLabel}}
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
	if r.Blocks == 1 || edges == 0 || r.Graph.Bipartite() || traitsOf(r).ValuesOnly {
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
