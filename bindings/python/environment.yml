# What the tests, the examples and the build need.
channels: [conda-forge]
dependencies:
  - python=3.12
  - anndata
  - distributed
  - graph-tool-base
  - hatchling
  - mypy=1.20
  - networkx
  - numpy
  - pandas
  - pandas-stubs
  - pip
  - polars
  - psutil
  - pytest
  - python-igraph
  - ruff=0.16
  - scanpy
  - scikit-learn
  - scipy
  - scipy-stubs
