# What R users expect of a fitted model.

print.netfit <- function(x, ...) {
  model <- x$model
  cat(sprintf("A netfit of %d nodes and %d edges. Blocks: %d.", model$nodes, model$edges, model$blocks), x$summary, sep = "\n")
  invisible(x)
}

summary.netfit <- function(object, ...) structure(list(fit = object), class = "summary.netfit")

print.summary.netfit <- function(x, rows = 20, ...) {
  print(x$fit)
  tables <- Filter(is.data.frame, unclass(x$fit))
  for (name in setdiff(names(tables), "nodes")) {
    table <- tables[[name]]
    cat("\n$", name, if (nrow(table) > rows) sprintf(", the first %d of %d rows", rows, nrow(table)), "\n", sep = "")
    print(utils::head(table, rows), digits = 3, row.names = FALSE)
  }
  invisible(x)
}

# The covariates' effects, and then the parameters of each pair of blocks.
estimates <- function(fit) {
  columns <- c("estimate", "lower", "upper")
  table <- as.matrix(rbind(fit$coefficients[columns], fit$pairs[columns]))
  places <- do.call(paste, c(fit$pairs[intersect(c("from", "to", "layer", "window"), names(fit$pairs))], sep = ","))
  `rownames<-`(table, c(fit$coefficients$name, sprintf("%s[%s]", fit$pairs$parameter, places)))
}

coef.netfit <- function(object, ...) {
  table <- estimates(object)
  stats::setNames(table[, "estimate"], rownames(table))
}

confint.netfit <- function(object, parm = TRUE, level = 0.95, ...) {
  if (level != 0.95) fail("usage", "netfit's intervals are at level = 0.95")
  `colnames<-`(estimates(object)[parm, c("lower", "upper"), drop = FALSE], c("2.5 %", "97.5 %"))
}

predict.netfit <- function(object, newdata = NULL, ...) {
  call <- new_call("predict", list(...), object)
  if (is.null(newdata) && length(call$options) == 0) fail("usage", "give the pairs as newdata, or top = N for the likeliest")
  call$fitted[c("weight", "format")] <- list("none", "edgelist")
  run_for_table(if (is.null(newdata)) call else add_graph(call, "newdata", newdata))
}

simulate.netfit <- function(object, nsim = 1, seed = NULL, ...) {
  seed <- seed %||% sample.int(.Machine$integer.max, 1)
  draw <- function(i) run_for_simulation(new_call("generate", list(seed = as.double(seed) + i - 1, ...), object))$edges
  structure(stats::setNames(lapply(seq_len(nsim), draw), sprintf("sim_%d", seq_len(nsim))), seed = seed)
}

plot.netfit <- function(x, parameter = x$pairs$parameter[1], ...) {
  pairs <- x$pairs[x$pairs$parameter == match.arg(parameter, unique(x$pairs$parameter)), ]
  cells <- matrix(NA_real_, x$model$blocks, x$model$blocks)
  if (!x$model$directed) cells[cbind(pairs$from, pairs$to) + 1] <- pairs$estimate
  cells[cbind(pairs$to, pairs$from) + 1] <- pairs$estimate
  bounds <- c(0, cumsum(x$blocks$nodes + 1e-6)) # the bounds must rise, even past an empty block
  style <- list(
    ylim = rev(range(bounds)), col = grDevices::hcl.colors(64, "Blues", rev = TRUE), axes = FALSE, xlab = "to block",
    ylab = "from block",
    main = sprintf("%s, from %.3g (light) to %.3g (dark)", parameter, min(pairs$estimate), max(pairs$estimate))
  )
  do.call(graphics::image, c(list(bounds, bounds, cells), utils::modifyList(style, list(...))))
  for (side in 1:2) graphics::axis(side, bounds[-1] - diff(bounds) / 2, x$blocks$block, tick = FALSE, las = 1)
  graphics::box()
  invisible(x)
}

netfit_report <- function(fit, file = tempfile("report", fileext = ".html"), open = interactive()) {
  writeBin(attr(fit, "files")$report.html %||% fail("data", "the saved result had no report"), file)
  if (open) getOption("viewer", utils::browseURL)(file)
  invisible(file)
}

as_communities <- function(fit, graph = NULL) {
  labels <- fit$labels
  if (!is.null(graph) && igraph::is_named(graph) && anyDuplicated(names(labels)) == 0) {
    labels <- labels[match(new_nodes(igraph::vertex_attr(graph, "name"))$names, names(labels))]
  }
  if (anyNA(labels) || !is.null(graph) && igraph::vcount(graph) != length(labels)) {
    fail("data", "the graph has other nodes than the fit")
  }
  groups <- igraph::make_clusters(
    graph %||% igraph::make_empty_graph(length(labels)), unname(labels) + 1, "netfit",
    modularity = !is.null(graph)
  )
  if (is.null(graph) || igraph::is_named(graph)) groups$names <- names(labels)
  groups
}
