library(testthat)
library(netfit)

test_check("netfit")
