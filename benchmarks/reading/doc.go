// Package reading holds the benchmarks of reading: against igraph's and
// NetworKit's readers, and the growth of time and memory in each format.
//
//	go test ./benchmarks/reading -bench Peers -benchtime 1x -timeout 0 -python PYTHON
//	go test ./benchmarks/reading -bench Growth -benchtime 1x -timeout 0
//	go test ./benchmarks/reading -bench Memory -benchtime 1x -timeout 0 -edges 100000000
package reading
