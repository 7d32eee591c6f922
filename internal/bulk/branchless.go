package bulk

// OneIf compiles to a flag-setting instruction, not a branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
