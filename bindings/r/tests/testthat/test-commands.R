fit <- netfit(planted)
file <- as_file(planted)
saved <- tempfile()
command("fit", file, "-o", saved)

test_that("every command and flag is covered", {
  lines <- function(...) strsplit(command(..., "--help"), "\n")[[1]]
  found <- function(pattern, lines) sub(pattern, "\\1", grep(pattern, lines, value = TRUE))
  commands <- found("^   ([a-z]+)  .*", lines())
  expect_setequal(commands, names(described()))
  exported <- c(sub("^netfit_", "", getNamespaceExports("netfit")), "fit", "predict")
  expect_identical(setdiff(commands, exported), character())
  for (name in commands) {
    options <- netfit_options(name)
    expect_setequal(options$keyword, setdiff(chartr("-", "_", found("^   --([a-z0-9-]+).*", lines(name))), c("help", "json")))
    files <- options[options$type == "file", ]
    expect_identical(files$keyword %in% output_keywords, grepl("^(write|save)", files$usage))
  }
  expect_match(command("--version"), as.character(utils::packageVersion("netfit")), fixed = TRUE)
})

test_that("options reach the command", {
  other <- netfit(planted, k = 4, nested = TRUE, seed = 1e6, values = "none", time_limit = as.difftime(1, units = "hours"))
  expect_same_as_command(other, planted, "-k", 4, "--nested", "--seed=1000000", "--values=none")
  expect_identical(c(flag_text(2:10, "text"), flag_text(c(3, 4), "text"), flag_text(TRUE, "text")), c("2..10", "3,4", "yes"))
  expect_equal(unname(netfit(planted, fixed = c(`2` = 1, `3` = 0))$labels[c("2", "3")]), c(1, 0))
})

test_that("the other commands give the command's answers", {
  expect_equal(netfit_stats(file), answered("stats", file))
  expect_equal(netfit_compare(planted), answered("compare", file))
  partition <- file.path(saved, "nodes.csv")
  expect_equal(netfit_score(planted, fit$nodes, truth = fit$labels), answered("score", file, partition, "--truth", partition))
  by_row_names <- data.frame(group = fit$labels, row.names = names(fit$labels))
  expect_equal(netfit_score(planted, fit$labels, truth = by_row_names)$ari, 1)
  expect_equal(netfit_check(fit, planted)$statistics, answered("check", saved)$statistics)
  expect_equal(predict(fit, planted), printed("predict", saved, file), ignore_attr = TRUE)
  expect_equal(predict(fit, top = 5), printed("predict", saved, "--top", 5), ignore_attr = TRUE)
  expect_equal(simulate(fit, 2, seed = 4)[[2]], printed("generate", saved, "--seed", 5))
  new <- data.frame(source = c(300, 200), target = 2:3)
  expect_equal(netfit_assign(fit, new), printed("assign", saved, as_file(new))[2:1, ], ignore_attr = TRUE)
})

test_that("chains that ran apart are pooled", {
  pooled <- netfit_pool(lapply(1:2, function(chain) netfit(planted, chain = chain)))
  expect_identical(pooled$nodes$node, fit$nodes$node)
  expect_same_as_command(pooled, planted, "--chains=2")
})

test_that("the methods show the fit", {
  expect_output(print(fit), "120 nodes")
  expect_output(print(summary(fit)), "affinity")
  expect_equal(unname(coef(fit)), fit$pairs$estimate)
  expect_equal(confint(fit, "affinity[0,0]")[1, ], unlist(fit$pairs[1, c("lower", "upper")]), ignore_attr = TRUE)
  expect_error(confint(fit, level = 0.9), class = "netfit_usage_error")
  grDevices::pdf(NULL)
  plot(fit, "mean", main = "title")
  expect_equal(graphics::par("usr"), c(0, 120, 120, 0), tolerance = 1e-6)
  grDevices::dev.off()
  expect_match(readLines(netfit_report(fit), 1), "doctype", ignore.case = TRUE)
})

test_that("blocks convert to communities, in the graph's order", {
  skip_if_not_installed("igraph")
  graph <- igraph::graph_from_data_frame(planted[rev(seq_len(nrow(planted))), 1:2], directed = FALSE)
  groups <- as_communities(fit, graph)
  expected <- fit$labels[igraph::V(graph)$name] + 1
  expect_equal(c(igraph::membership(groups)), expected)
  expect_equal(igraph::modularity(groups), igraph::modularity(graph, expected))
  expect_equal(c(igraph::sizes(as_communities(fit))), fit$blocks$nodes, ignore_attr = TRUE)
  expect_equal(netfit_score(graph, groups, truth = fit$labels)$nmi, 1)
})

test_that("a fit is saved safely, and loaded in its order", {
  directory <- tempfile()
  netfit(planted, output = directory)
  expect_identical(netfit_load(directory)$nodes, fit$nodes)
  expect_error(netfit_save(fit, directory), "force = TRUE")
  expect_identical(netfit_load(saved)$pairs, fit$pairs)
  expect_identical(predict(unserialize(serialize(fit, NULL)), top = 2), predict(fit, top = 2))
})

test_that("a mixed fit has shares and topics", {
  words <- lapply(c("sport", "trade"), paste, 1:20)
  texts <- stats::setNames(c(rep(words, 20), list(unlist(words))), c(paste("text", 1:40), "both"))
  frame <- data.frame(text = rep(names(texts), lengths(texts)), word = unlist(texts, use.names = FALSE))
  mixed <- netfit(frame, mixed = TRUE, k = 2)
  expect_equal(mixed$shares$share[mixed$shares$node == "both"], c(0.5, 0.5), tolerance = 0.05)
  expect_equal(nrow(unique(cbind(mixed$topics$block, substr(mixed$topics$word, 1, 5)))), 2)
  members <- mixed$shares[mixed$shares$member == 1, c("node", "block")]
  expect_equal(netfit_score(frame, mixed$shares, truth = members)$overlapping_nmi, 1)
})
