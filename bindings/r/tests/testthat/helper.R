# Runs the command as a shell would, and returns what it printed.
command <- function(...) processx::run(executable(), as.character(c(...)), encoding = "UTF-8")$stdout
printed <- function(...) utils::read.csv(text = command(...))
answered <- function(...) jsonlite::fromJSON(command(..., "--json"))

as_file <- function(table) {
  path <- tempfile(fileext = ".csv")
  utils::write.csv(table, path, row.names = FALSE, na = "")
  path
}

# Edges among nodes 2 to 121 in no order, with counts.
planted <- local({
  edges <- netfit_generate(nodes = 120, blocks = 3, degree = 14, noise = 0.15, values = "poisson")$edges
  set.seed(1)
  data.frame(source = edges$source + 2L, target = edges$target + 2L, weight = edges[[3]])[sample(nrow(edges)), ]
})

expect_same_as_command <- function(fit, edges, ...) {
  directory <- tempfile()
  command("fit", as_file(edges), "-o", directory, ...)
  testthat::expect_gt(fit$model$blocks, 1) # one block would hide a wrong order
  for (name in sub("\\.csv$", "", dir(directory, "\\.csv$"))) {
    theirs <- utils::read.csv(file.path(directory, paste0(name, ".csv")))
    if ("node" %in% names(theirs)) {
      theirs <- theirs[order(match(paste(theirs$node, theirs$side), paste(fit$nodes$node, fit$nodes$side))), ]
    }
    testthat::expect_equal(fit[[name]], theirs, ignore_attr = TRUE)
  }
  testthat::expect_equal(unname(fit$labels), fit$nodes$block)
}
