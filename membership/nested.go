package membership

// nest turns a flat partition into a hierarchy.
func (s *searcher) nest() hierarchy {
	levels := hierarchy{s.state}
	for below := s.state; below.occupied > 2; {
		up := upperSearcher(below, s.control)
		up.startAfresh()
		up.improve()
		if below = up.state; below.occupied > 1 {
			levels = append(levels, below)
		}
	}
	return levels
}
