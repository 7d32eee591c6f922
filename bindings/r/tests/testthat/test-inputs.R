test_that("a data frame gives the command's result, in igraph's order of nodes", {
  fit <- netfit(planted)
  expect_same_as_command(fit, planted)
  expect_identical(fit$nodes$node, unique(c(planted$source, planted$target)))
  named <- data.frame(weight = planted$weight, to = factor(paste0("n", planted$target)), from = paste0("n", planted$source))
  expect_same_as_command(netfit(named, directed = TRUE), named, "--directed")
  expect_same_as_command(netfit(unname(as.matrix(planted)), format = "edgelist"), planted)
})

test_that("graphs and matrices keep their isolated nodes", {
  skip_if_not_installed("igraph")
  isolated <- as_file(data.frame(node = c(1, 122)))
  for (directed in c(FALSE, TRUE)) {
    graph <- igraph::make_graph(t(planted[1:2]), n = 122, directed = directed)
    igraph::E(graph)$weight <- planted$weight
    sparse <- Matrix::sparseMatrix(planted$source, planted$target, x = planted$weight, dims = c(122, 122), symmetric = !directed)
    for (data in list(graph, sparse, methods::as(sparse, "TsparseMatrix"), as.matrix(sparse))) {
      fit <- netfit(data)
      expect_identical(fit$nodes$node, 1:122)
      expect_same_as_command(fit, planted, "--nodes", isolated, if (directed) "--directed" else "--undirected")
    }
  }
  expect_same_as_command(netfit(sparse != 0), planted[1:2], "--nodes", isolated, "--directed")
  listed <- netfit(planted, nodes = 122:1)
  expect_identical(listed$nodes$node, 122:1)
  expect_same_as_command(listed, planted, "--nodes", isolated)
})

test_that("two sides may share ids", {
  set.seed(1)
  incidence <- matrix(runif(1200), 40) < kronecker(matrix(c(0.7, 0.05, 0.05, 0.7), 2), matrix(1, 20, 15))
  edges <- as.data.frame(which(incidence, arr.ind = TRUE))
  fit <- netfit(incidence)
  expect_identical(fit$nodes$node, c(1:40, 1:30))
  expect_same_as_command(fit, edges, "--bipartite")
  expect_same_as_command(netfit(edges, bipartite = TRUE), edges, "--bipartite")
  expect_equal(netfit_score(incidence, fit$nodes$partition)$description_length, fit$model$description_length)
})

test_that("a correlation matrix is read as its file is", {
  set.seed(1)
  series <- matrix(rnorm(120), 40)[, rep(1:3, 10)] + rnorm(1200)
  matrix <- round(cor(`colnames<-`(series, paste0("gene", 1:30))), 1)
  fit <- netfit(matrix)
  expect_equal(fit$model$edges, choose(30, 2))
  expect_same_as_command(fit, cbind(gene = rownames(matrix), as.data.frame(matrix)))
})

test_that("columns are chosen by argument", {
  set.seed(1)
  edges <- stats::setNames(planted, c("a", "b", "calls"))
  edges$x <- round(runif(nrow(edges)), 3)
  edges$kind <- sample(c("u", "v", NA), nrow(edges), replace = TRUE)
  fit <- netfit(edges, source = "b", target = "a", directed = TRUE, weight = "calls", covariates = c("x", "kind"))
  expect_same_as_command(fit, edges, "--source=b", "--target=a", "--directed", "--weight=calls", "--covariates=x,kind")
  expect_equal(unname(coef(fit)["x"]), fit$coefficients$estimate[fit$coefficients$name == "x"])
  expect_identical(predict(fit, head(edges))$source, head(edges$b))
  expect_false(netfit_stats(data.frame(from = c(1, 2, 2), to = c(2, 1, 3)), directed = FALSE)$directed)
})

test_that("any id comes back, and survives saving", {
  awkward <- c("", " ", " a", "a ", "NA", "=1", "'=1", "-5", "'-5", "a\nb", "a\rb", "\"", "a,b", "a\\", "#\u00e9", "007", "7")
  for (ids in list(-(1:120), 1e5 * 1:120, 2^53 - 1:120, 1 + 1:120 * 2^-52, c(awkward, 1000 + seq_len(120 - length(awkward))))) {
    edges <- data.frame(source = ids[planted$source - 1], target = ids[planted$target - 1])
    fit <- netfit(edges)
    ends <- c(edges$source, edges$target)
    expect_identical(fit$nodes$node, unique(ends))
    expect_identical(fit$nodes$degree, tabulate(match(ends, unique(ends))))
    expect_identical(predict(fit, edges)[1:2], edges)
    expect_equal(netfit_score(edges, fit$nodes)$description_length, fit$model$description_length)
    netfit_save(fit, directory <- tempfile())
    expect_true(all(netfit_load(directory)$nodes$node == fit$nodes$node))
  }
})

test_that("bad input is a clear error, and leaves nothing", {
  refuses <- function(message, ...) expect_error(netfit(...), message, fixed = TRUE, class = "netfit_error")
  refuses("not list", list(1, 2))
  refuses("no argument \"nestd\"", planted, nestd = TRUE)
  refuses("directed = TRUE and undirected = TRUE", planted, directed = TRUE, undirected = TRUE)
  refuses("weight = \"size\" is not among the columns", planted, weight = "size")
  refuses("2 labels for 120 nodes", planted, init = 1:2)
  refuses("names no node in row 2", data.frame(from = c(1, NA), to = 2:3))
  refuses("infinite", data.frame(from = 1:2, to = 2:3, weight = c(1, Inf)))
  refuses("at least one row", planted[0, ])
  refuses("no edges", matrix(0, 4, 4))
  refuses("format = \"edgelist\"", as.matrix(planted))
  refuses("missing.csv", "missing.csv")
  expect_length(dir(tempdir(), "^netfit-"), 0)
})

test_that("an interrupt stops the command", {
  skip_on_os("windows")
  interrupt <- function(...) tools::pskill(Sys.getpid(), tools::SIGINT)
  outcome <- tryCatch(netfit(planted, effort = 100, chains = 64, progress = interrupt), interrupt = function(e) "stopped")
  expect_identical(outcome, "stopped")
  expect_length(ps::ps_children(ps::ps_handle()), 0)
  expect_length(dir(tempdir(), "^netfit-"), 0)
})

test_that("layers and times reach the command", {
  set.seed(1)
  edges <- planted[1:2]
  edges$layer <- sample(c("u", "v"), nrow(edges), replace = TRUE)
  edges$when <- as.Date("2024-03-01") + sample(0:1, nrow(edges), replace = TRUE)
  fit <- netfit(edges)
  expect_same_as_command(fit, edges)
  expect_true("affinity[0,0,u]" %in% names(coef(fit)))
  expect_equal(predict(fit, head(edges))$layer, head(edges$layer))
  fit <- netfit(edges, layer = "none", time = "when", window = "1d")
  expect_setequal(fit$timeline$window, 0:1)
  expect_equal(sum(fit$transitions$estimate), nrow(fit$blocks), tolerance = 1e-6)
  expect_equal(predict(fit, head(edges))$window, as.integer(head(edges$when) - min(edges$when)))
})

test_that("attributes and features inform the blocks and place new nodes", {
  pairs <- t(utils::combn(12, 2))
  edges <- data.frame(source = c(pairs[, 1], pairs[, 1] + 12), target = c(pairs[, 2], pairs[, 2] + 12))
  edges$weight <- seq_len(nrow(edges)) %% 7 + 1.5
  people <- data.frame(node = 1:24, team = c(NA, rep(c("a", "b"), c(11, 12))), age = 1:24)
  words <- data.frame(node = c(1:24, 1:25), word = paste0(rep(c("x", "y"), c(24, 25)), c(1:24, 1:25) > 12))
  fit <- netfit(edges, nodes = people, attributes = "team", features = words, covariates = "difference:age")
  expect_equal(fit$nodes$node, 1:25)
  expect_setequal(fit$attributes$attribute, c("team", "features"))
  expect_equal(predict(fit, attribute = "team")$value, c("a", "b"))
  placed <- netfit_assign(fit, features = data.frame(node = c(31, 30), word = c("xTRUE", "xFALSE")))
  expect_equal(placed[c("node", "block")], data.frame(node = c(31, 30), block = fit$nodes$block[c(24, 1)]))
})
