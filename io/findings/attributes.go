package findings

import (
	"fmt"
	"strings"

	"github.com/netfit/netfit/sbm"
)

// attributeLines say which attributes informed the blocks, and which were left out.
func attributeLines(fit *sbm.Result) (lines []string) {
	var used, leftOut []string
	number := ""
	for _, a := range fit.Attributes {
		name := a.Name
		switch a.Kind {
		case sbm.FeatureAttribute:
			name = "the features"
		case sbm.NumberAttribute:
			name, number = name+" as a number", a.Name
		}
		if a.Strength > 0 {
			used = append(used, fmt.Sprintf("%s (%.1f)", name, max(a.Saving, 0)))
		} else {
			leftOut = append(leftOut, name)
		}
	}
	if len(used) > 0 {
		lines = append(lines, "These inform the blocks, which save so many nats on describing them: "+strings.Join(used, ", ")+".")
	}
	if len(leftOut) > 0 {
		lines = append(lines, "These follow the network no more than chance would, and were left out of the model: "+strings.Join(leftOut, ", ")+".")
	}
	if number != "" {
		lines = append(lines, fmt.Sprintf("Numbers that are only codes can be marked so, as in --attributes %s:category.", number))
	}
	return lines
}
