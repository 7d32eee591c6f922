# Turns a function's arguments into a run of the command. That lists its own flags, so none is known here.

# Flags that name a place to write to. Any other file is an input, which may be given as data.
output_keywords <- c("output", "export", "labels")

cache <- new.env()

described <- function() {
  cache$commands <- cache$commands %||% from_json(run("describe")$printed)
  cache$commands
}

is_path <- function(value) is.character(value) && length(value) == 1 && is.null(names(value))

absolute <- function(path) file.path(normalizePath(dirname(path), mustWork = FALSE), basename(path))

# One use of a command. Its nodes are those of the arguments so far, or NULL if only the command knows them.
new_call <- function(command, keywords, fit = NULL) {
  flags <- described()[[command]]
  full <- vapply(flags$keywords, `[`, "", 1)
  known <- stats::setNames(rep(full, lengths(flags$keywords)), unlist(flags$keywords))
  given <- names(keywords) %||% rep("", length(keywords))
  for (keyword in setdiff(given, c(setdiff(names(known), "json"), "progress"))) {
    fail("usage", command, " has no argument ", dQuote(keyword, FALSE), "; see netfit_options(\"", command, "\")")
  }
  options <- Filter(Negate(is.null), stats::setNames(keywords, known[given])[given != "progress"])
  if (anyDuplicated(names(options)) > 0) fail("usage", names(options)[anyDuplicated(names(options))], " is given twice")
  # The flag alone would leave the direction to be guessed.
  if ("undirected" %in% full && isFALSE(options[["directed"]])) options$undirected <- TRUE
  call <- list(
    command = command, options = options[names(options) != "quiet"], types = stats::setNames(flags$type, full),
    quiet = isTRUE(options[["quiet"]]), progress = keywords[["progress"]], inputs = list(), outputs = list()
  )
  if (is.null(fit)) call else add_fit(call, fit)
}

as_inputs <- function(files, directory = "fit") stats::setNames(lapply(files, list), file.path(directory, names(files)))

add_fit <- function(call, fit) {
  if (!inherits(fit, "netfit")) fail("usage", "the first argument must be a result of netfit()")
  fitted <- fit$model$input$options
  fitted[c("structure", "bipartite")] <- list(fit$model$options$structure, "side" %in% names(fit$nodes))
  fitted$format <- NULL
  call$inputs <- as_inputs(attr(fit, "files"))
  c(call, list(arguments = "fit", nodes = attr(fit, "nodes"), fitted = fitted))
}

add_graph <- function(call, name, data) {
  if (is_path(data)) {
    call$arguments <- c(call$arguments, absolute(data))
  } else {
    settings <- call$options[call$types[names(call$options)] != "file"]
    listing <- to_listing(data, list(name = name, options = settings, fitted = call$fitted))
    call$arguments <- c(call$arguments, name)
    call$inputs[[name]] <- encode(listing)
    call$nodes <- if (is.null(call$nodes)) listing$nodes else add_nodes(listing$nodes, call$nodes)
  }
  add_listed_nodes(call)
}

# Notes the nodes of the tables that may bring further ones, where they are given as data.
add_listed_nodes <- function(call) {
  listed <- call$options[["nodes"]]
  if (!is.null(listed) && !is_path(listed)) {
    listed <- to_node_table(listed, "nodes", NULL)$nodes
    whole <- add_nodes(call$nodes %||% listed, listed)
    call$nodes <- take_nodes(whole, order(find_nodes(whole, listed)))
  }
  if (is.data.frame(call$options[["features"]]) && !is.null(call$nodes) && is.null(call$nodes$sides)) {
    listed <- to_node_table(call$options[["features"]], "features", NULL)$nodes
    call$nodes <- add_nodes(call$nodes, take_nodes(listed, !duplicated(listed$names)))
  }
  call
}

# Returns the call with a table among its inputs, and the table's path.
add_table <- function(call, name, table) {
  if (!is_path(table)) call$inputs[[name]] <- encode(to_node_table(table, name, call$nodes))
  call$path <- if (is_path(table)) absolute(table) else name
  call
}

flag_text <- function(value, type) {
  if (is.logical(value)) {
    return(paste(if (type == "bool") tolower(value) else ifelse(value, "yes", "no"), collapse = ","))
  }
  if (inherits(value, "difftime")) {
    return(sprintf("%fs", as.numeric(value, units = "secs")))
  }
  is_range <- is.numeric(value) && length(value) > 2 && all(diff(value) == 1)
  if (is_range) paste(spell(range(value)), collapse = "..") else paste(spell(value), collapse = ",")
}

# Runs the call. The wanted outputs come back, from the scratch directory unless the user gave them a place.
run_call <- function(call, wanted = character(), flags = character()) {
  texts <- as.list(stats::setNames(nm = wanted))
  for (keyword in names(call$options)) {
    value <- call$options[[keyword]]
    if (keyword %in% output_keywords) {
      texts[[keyword]] <- absolute(value)
    } else if (call$types[[keyword]] == "file") {
      call <- add_table(call, keyword, value)
      texts[[keyword]] <- call$path
    } else {
      texts[[keyword]] <- flag_text(value, call$types[[keyword]])
    }
  }
  arguments <- c(call$command, flags, sprintf("--%s=%s", chartr("_", "-", names(texts)), unlist(texts)), "--", call$arguments)
  work <- function(progress) run(arguments, call$inputs, texts[wanted], progress)
  if (is.null(call$progress) && !call$quiet && interactive()) with_bar(work) else work(call$progress)
}

run_for_json <- function(call) with_ids(from_json(run_call(call, flags = "--json")$printed), call$nodes)

run_for_table <- function(call, arrange = identity) {
  outcome <- run_call(call, "output")
  structure(with_ids(arrange(read_table(outcome$files$output)), call$nodes), summary = outcome$messages)
}

run_for_simulation <- function(call) {
  files <- run_call(call, c("output", "labels"))$files
  with_ids(list(edges = read_table(files$output), nodes = read_table(files$labels)), call$nodes)
}
