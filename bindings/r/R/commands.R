# A function for each command.

order_file <- "order.json"

netfit <- function(data, ...) run_for_fit(add_graph(new_call("fit", list(...)), "data", data))

netfit_pool <- function(fits, ...) {
  call <- new_call("pool", list(...))
  fits <- lapply(fits, function(fit) if (inherits(fit, "netfit")) fit else netfit_load(fit))
  call$arguments <- sprintf("fits[[%d]]", seq_along(fits))
  call$inputs <- do.call(c, unname(Map(function(fit, name) as_inputs(attr(fit, "files"), name), fits, call$arguments)))
  call$nodes <- if (length(fits) > 0) attr(fits[[1]], "nodes")
  run_for_fit(call)
}

run_for_fit <- function(call) {
  outcome <- run_call(call, "output")
  fit <- new_fit(outcome$files$output, call$nodes, outcome$messages)
  # This adds the nodes' order to what the command wrote.
  if (!is.null(call$options[["output"]])) netfit_save(fit, call$options[["output"]], force = TRUE)
  fit
}

new_fit <- function(files, nodes, messages) {
  tables <- read_tables(files)
  if (!is.null(nodes)) {
    nodes <- add_nodes(nodes, nodes_of(tables$nodes)) # a file of nodes may have added some
    tables <- lapply(tables, function(table) if ("node" %in% names(table)) in_order(table, nodes) else table)
  }
  labels <- stats::setNames(tables$nodes$block, tables$nodes$node)
  model <- from_json(files$model.json)
  fit <- c(list(labels = labels), with_ids(tables, nodes), list(model = model, summary = messages %||% model$notes))
  structure(fit, files = files, nodes = nodes, class = "netfit")
}

netfit_save <- function(fit, directory, force = FALSE) {
  files <- attr(fit, "files")
  nodes <- attr(fit, "nodes")
  if (!is.null(nodes) && is.null(files[[order_file]])) {
    ids <- if (is.numeric(nodes$ids) && all(is.finite(nodes$ids))) nodes$ids else spell(nodes$ids)
    files[[order_file]] <- to_json(list(ids = I(ids), names = I(nodes$names), sides = if (!is.null(nodes$sides)) I(nodes$sides)))
  }
  run(c("copy", paste0("--force=", force), paste0("--output=", absolute(directory)), "fit"), as_inputs(files))
  invisible(fit)
}

netfit_load <- function(directory) {
  files <- run(c("copy", "--output=fit", absolute(directory)), outputs = list(fit = "fit"))$files$fit
  nodes <- if (!is.null(files[[order_file]])) from_json(files[[order_file]], simplifyMatrix = FALSE)
  # Python has ids that R lacks: tuples, mixed types and integers past a double's precision.
  if (!is.null(nodes) && (!is.atomic(nodes$ids) || !identical(new_nodes(nodes$ids)$names, nodes$names))) nodes$ids <- nodes$names
  new_fit(files, nodes, NULL)
}

netfit_stats <- function(data, ...) run_for_json(add_graph(new_call("stats", list(...)), "data", data))

netfit_compare <- function(data, ...) run_for_json(add_graph(new_call("compare", list(...)), "data", data))

netfit_score <- function(data, partition, ...) {
  call <- add_table(add_graph(new_call("score", list(...)), "data", data), "partition", partition)
  call$arguments <- c(call$arguments, call$path)
  run_for_json(call)
}

netfit_check <- function(fit, data = NULL, ...) {
  call <- new_call("check", list(...), fit)
  run_for_json(if (is.null(data)) call else add_graph(call, "data", data))
}

netfit_assign <- function(fit, edges = NULL, ...) {
  call <- new_call("assign", list(...), fit)
  call <- if (is.null(edges)) add_listed_nodes(call) else add_graph(call, "edges", edges)
  run_for_table(call, function(table) in_order(table, call$nodes))
}

netfit_generate <- function(...) {
  lapply(run_for_simulation(new_call("generate", list(...))), utils::type.convert, as.is = TRUE)
}

netfit_sweep <- function(...) read_tables(run_call(new_call("sweep", list(...)), "output")$files$output)

netfit_options <- function(command = "fit") {
  flags <- described()[[match.arg(command, names(described()))]]
  options <- cbind(keyword = vapply(flags$keywords, `[`, "", 1), flags[names(flags) != "keywords"])
  `rownames<-`(options[options$keyword != "json", ], NULL)
}
