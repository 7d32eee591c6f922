package main

import (
	"fmt"
	"slices"

	"github.com/netfit/netfit/sbm"
)

// likeliestColumn names the column to compare: in a nodes.csv, each node's most probable block.
func (f *labelFile) likeliestColumn() string {
	if f.Has("block") {
		return "block"
	}
	return ""
}

// groups returns each node's groups, and whether the file is of overlapping ones.
func (f *labelFile) groups() (groups [][]int32, overlapping bool, err error) {
	groups, err = f.Groups(f.graph, f.likeliestColumn())
	if err == nil && !slices.ContainsFunc(groups, func(own []int32) bool { return len(own) > 0 }) {
		err = fmt.Errorf("%s: none of its nodes is in the graph", f.path)
	}
	return groups, f.Has("share") && f.Has("member") || slices.ContainsFunc(groups, func(own []int32) bool { return len(own) > 1 }), err
}

// compare sets the overlapping NMI if either file has overlapping groups, and else the usual measures.
func (s *scores) compare(partition, truth *labelFile) error {
	found, foundOverlaps, err := partition.groups()
	if err != nil {
		return err
	}
	known, knownOverlaps, err := truth.groups()
	if err != nil {
		return err
	}
	if !foundOverlaps && !knownOverlaps {
		s.Similarity, err = similarity(partition, truth)
		return err
	}
	nmi, err := sbm.OverlappingNMI(found, known)
	s.OverlappingNMI = &nmi
	return err
}
