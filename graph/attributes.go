package graph

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/netfit/netfit/internal/sheet"
)

// FindAttribute returns the attribute with a name, or else with that name in another letter case.
func FindAttribute(attributes []Attribute, name string) (Attribute, error) {
	var names []string
	for _, a := range attributes {
		names = append(names, a.Name)
	}
	at := slices.Index(names, name)
	if at < 0 {
		at = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
	}
	switch {
	case at >= 0:
		return attributes[at], nil
	case len(names) == 0:
		return Attribute{}, fmt.Errorf("the nodes have no attributes, and so no %.60q; a table of nodes gives them", name)
	}
	return Attribute{}, fmt.Errorf("%.60q is not among the nodes' attributes %.60q", name, names)
}

// groupedNumber matches a number whose commas may part thousands.
var groupedNumber = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|[^,]*)$`)

// Numbers returns each node's number, or NaN for a gap. It returns nil if any other text is no finite number.
func (a Attribute) Numbers() []float64 {
	comma := ""
	if slices.ContainsFunc(a.Texts, func(text string) bool { return strings.Contains(text, ",") && !groupedNumber.MatchString(text) }) {
		comma = "."
	}
	numbers := make([]float64, len(a.Texts))
	for node, text := range a.Texts {
		if numbers[node] = math.NaN(); sheet.IsMissing(text) {
			continue
		}
		x, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", comma), 64)
		if err != nil || math.IsInf(x, 0) || strings.Contains(text, "_") {
			return nil
		}
		numbers[node] = x + 0 // never −0
	}
	return numbers
}

// Categories returns each node's text in one spelling, with "" for a gap.
func (a Attribute) Categories() []string {
	categories, isNumeric := slices.Clone(a.Texts), a.Numbers() != nil
	for node, text := range categories {
		if sheet.IsMissing(text) && (isNumeric || text != "None") { // None can be a party or a faith
			categories[node] = ""
		} else if whole, fraction, _ := strings.Cut(text, "."); isNumeric && whole != "" && fraction == "0" {
			categories[node] = whole // as data frames write a column of codes that has gaps
		}
	}
	return categories
}

// IsPairCovariate reports whether a name asks for a covariate that is made from an attribute of each edge's
// ends: same:NAME is 1 where they have the same value and else 0, and difference:NAME is how far apart their numbers are.
func IsPairCovariate(name string) bool {
	return strings.HasPrefix(name, "same:") || strings.HasPrefix(name, "difference:")
}

// PairCovariate makes such a covariate for some pairs of nodes. It is NaN where either end has a gap.
func PairCovariate(name string, attributes []Attribute, pairs []Edge) (Column, error) {
	how, attribute, _ := strings.Cut(name, ":")
	a, err := FindAttribute(attributes, attribute)
	if err != nil {
		return Column{}, err
	}
	column, numbers, categories := Column{Name: name, Numbers: make([]float64, len(pairs))}, a.Numbers(), a.Categories()
	if how != "same" && numbers == nil {
		return Column{}, fmt.Errorf("%.60q needs numbers, and the attribute holds other text", name)
	}
	for i, pair := range pairs {
		switch from, to := categories[pair.From], categories[pair.To]; {
		case from == "" || to == "":
			column.Numbers[i] = math.NaN()
		case how != "same":
			column.Numbers[i] = math.Abs(numbers[pair.From] - numbers[pair.To])
		case from == to:
			column.Numbers[i] = 1
		}
	}
	return column, nil
}

// MakesCovariate reports whether the graph has the attribute from which a covariate of that name is made.
func (g *Graph) MakesCovariate(name string) bool {
	_, attribute, _ := strings.Cut(name, ":")
	_, err := FindAttribute(g.attributes, attribute)
	return IsPairCovariate(name) && err == nil
}
