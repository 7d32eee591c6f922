# What the tests and the examples need.
channels: [conda-forge]
dependencies:
  - r-base=4.5
  - r-igraph
  - r-jsonlite
  - r-lintr
  - r-matrix
  - r-processx
  - r-testthat
