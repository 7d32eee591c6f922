# Edges and tables of nodes from whatever holds them. A reading has the argument's name, the user's options, and
# those of the fit in use, whose columns count wherever the data has them.

sample_rows <- 100
longest_cell <- 200

setting <- function(reading, keyword) reading$options[[keyword]] %||% reading$fitted[[keyword]]

to_listing <- function(data, reading) {
  if (inherits(data, "igraph")) {
    from_igraph(data, reading)
  } else if (is.matrix(data) && (is.character(data) || identical(setting(reading, "format"), "edgelist"))) {
    from_frame(as.data.frame(data), reading)
  } else if (is.data.frame(data) && !identical(setting(reading, "format"), "matrix") && !is_adjacency(data)) {
    from_frame(data, reading)
  } else if (is.data.frame(data) || is.matrix(data)) {
    from_matrix(as.matrix(data), reading)
  } else if (inherits(data, "Matrix")) {
    from_matrix(data, reading)
  } else {
    fail("usage", reading$name, " must be an igraph graph, a data frame, a matrix or a path, not ", class(data)[1])
  }
}

is_adjacency <- function(frame) nrow(frame) == ncol(frame) && nrow(frame) > 0 && setequal(rownames(frame), names(frame))

# Lets the command choose the columns, from the first rows. Any that an option mentions go along too.
find_roles <- function(top, reading, keywords = c("source", "target", "weight", "covariates", "layer", "time")) {
  labels <- names(top)
  if (anyDuplicated(labels) > 0) fail("usage", reading$name, ": two columns have the same name")
  flags <- c("--format=edgelist", "--delimiter=comma", "--comments=no", "--header=yes")
  if (isTRUE(setting(reading, "bipartite"))) flags <- c(flags, "--bipartite")
  for (keyword in keywords) {
    wanted <- reading$options[[keyword]] %||% intersect(reading$fitted[[keyword]], c(labels, "none"))
    if (is.numeric(wanted)) fail("usage", keyword, " must give a column by its name")
    flags <- c(flags, sprintf("--%s=%s", keyword, wanted))
  }
  quoted <- function(cells) sprintf("\"%s\"", gsub("[\"\\\\]", "'", substr(spell(cells), 1, longest_cell)))
  lines <- c(paste(quoted(labels), collapse = ","), do.call(paste, c(unname(lapply(top, quoted)), sep = ",")))
  sample <- stats::setNames(list(list(charToRaw(paste0(lines, "\n", collapse = "")))), reading$name)
  roles <- from_json(run(c("roles", flags, reading$name), sample)$printed)
  ends <- labels[c(roles$source, roles$target) + 1]
  words <- as.character(unlist(Filter(is.character, c(reading$options, reading$fitted))))
  named <- labels[tolower(labels) %in% tolower(c(words, unlist(strsplit(words, ",", fixed = TRUE))))]
  columns <- stats::setNames(nm = setdiff(c(named, labels[c(roles$value, roles$direction, roles$layer) + 1]), ends))
  if (roles$value >= 0 && !roles$value_named) names(columns)[columns == labels[roles$value + 1]] <- "weight"
  list(ends = ends, columns = columns, notes = I(as.character(roles$notes)))
}

plain_ids <- function(ids) if (is.factor(ids) || inherits(ids, "integer64")) as.character(ids) else unname(ids)

from_frame <- function(frame, reading) {
  if (nrow(frame) == 0 || ncol(frame) < 2) fail("data", reading$name, ": edges need at least one row, with a source and a target")
  roles <- find_roles(utils::head(frame, sample_rows), reading)
  ends <- lapply(roles$ends, function(label) {
    ids <- plain_ids(frame[[label]])
    if (!is.atomic(ids)) fail("data", reading$name, ": ", dQuote(label, FALSE), " holds something that cannot be a node")
    if (anyNA(ids)) fail("data", reading$name, ": ", dQuote(label, FALSE), " names no node in row ", which(is.na(ids))[1])
    ids
  })
  if (isTRUE(setting(reading, "bipartite"))) {
    distinct <- lapply(ends, unique)
    nodes <- two_sides(distinct[[1]], distinct[[2]])
    numbers <- cbind(match(ends[[1]], distinct[[1]]), match(ends[[2]], distinct[[2]]) + length(distinct[[1]]))
  } else {
    both <- join_ids(ends[[1]], ends[[2]])
    nodes <- new_nodes(unique(both)) # in the order that igraph gives a data frame's nodes
    numbers <- matrix(match(both, nodes$ids), ncol = 2)
  }
  columns <- lapply(roles$columns, function(label) frame[[label]])
  new_listing(nodes, numbers[, 1], numbers[, 2], columns = columns, remarks = roles[c("ends", "notes")])
}

from_igraph <- function(graph, reading) {
  attributes <- igraph::vertex_attr(graph)
  ids <- attributes[["name"]]
  if (is.null(ids) || anyNA(ids) || anyDuplicated(ids) > 0) ids <- seq_len(igraph::vcount(graph)) else attributes$name <- NULL
  columns <- igraph::edge_attr(graph)
  labels <- union(c("source", "target"), names(columns))
  top <- sapply(labels, function(label) character(), simplify = FALSE)
  chosen <- find_roles(top, reading, c("weight", "covariates", "layer", "time"))$columns
  ends <- igraph::as_edgelist(graph, names = FALSE)
  direction <- if (igraph::is_directed(graph)) "directed" else "undirected"
  new_listing(new_nodes(plain_ids(ids)), ends[, 1], ends[, 2], direction, lapply(chosen, function(c) columns[[c]]), attributes)
}

from_matrix <- function(matrix, reading) {
  labels <- matrix_labels(matrix)
  if (anyDuplicated(labels$rows) > 0 || anyDuplicated(labels$columns) > 0) {
    fail("data", reading$name, ": two rows or two columns of the matrix have the same name")
  }
  two_sided <- isTRUE(setting(reading, "bipartite")) || !setequal(labels$rows, labels$columns)
  if (two_sided && !isTRUE(setting(reading, "bipartite"))) refuse_doubtful_sides(matrix, reading)
  if (!two_sided && !identical(labels$rows, labels$columns)) matrix <- matrix[, match(labels$rows, labels$columns)]
  cells <- matrix_cells(matrix, identical(setting(reading, "structure"), "none"))
  nodes <- if (two_sided) two_sides(labels$rows, labels$columns) else new_nodes(labels$rows)
  columns <- if (isTRUE(all(cells$x == 1))) list() else list(weight = as.double(cells$x))
  new_listing(nodes, cells$i, cells$j + two_sided * nrow(matrix), "matrix", columns, remarks = list(zeros = isTRUE(cells$zeros)))
}

refuse_doubtful_sides <- function(matrix, reading) {
  if (is.matrix(matrix) && ncol(matrix) %in% 2:3 && !identical(setting(reading, "format"), "matrix")) {
    fail("usage", reading$name, " may be edges or a matrix; choose with format = \"edgelist\" or format = \"matrix\"")
  }
  if (any(rownames(matrix) %in% colnames(matrix))) {
    fail("usage", reading$name, ": only some rows and columns have the same names; if they are two kinds, pass bipartite = TRUE")
  }
}

# A square matrix with names on one side only has them on both.
matrix_labels <- function(matrix) {
  square <- nrow(matrix) == ncol(matrix)
  list(
    rows = rownames(matrix) %||% (if (square) colnames(matrix)) %||% seq_len(nrow(matrix)),
    columns = colnames(matrix) %||% (if (square) rownames(matrix)) %||% seq_len(ncol(matrix))
  )
}

matrix_cells <- function(matrix, keep_zeros) {
  if (inherits(matrix, "sparseMatrix")) {
    general <- methods::as(methods::as(methods::as(matrix, "CsparseMatrix"), "generalMatrix"), "dMatrix")
    return(Matrix::mat2triplet(if (keep_zeros) general else Matrix::drop0(general)))
  }
  matrix <- unclass(as.matrix(matrix))
  if (!is.numeric(matrix) && !is.logical(matrix)) fail("data", "a matrix must hold real numbers, not ", typeof(matrix))
  known <- !is.na(matrix)
  listed <- known & matrix != 0
  # Zeros may be values among correlations and the like. The command decides.
  zeros <- any(known != listed) && (keep_zeros || any(matrix[known] < 0) && mean(listed) > 0.1)
  if (zeros) listed <- known
  at <- which(listed, arr.ind = TRUE, useNames = FALSE)
  list(i = at[, 1], j = at[, 2], x = matrix[listed], zeros = zeros)
}

# Takes a vector as the nodes themselves for nodes =, and otherwise as a label for each name or each known node.
to_node_table <- function(table, name, known) {
  if (inherits(table, "communities")) table <- unclass(igraph::membership(table))
  if (is.data.frame(table)) {
    if (is.character(attr(table, "row.names")) && !"node" %in% names(table)) table$node <- rownames(table)
    key <- match("node", names(table), nomatch = 1)
    sided <- "side" %in% names(table) && all(table$side %in% 0:1)
    nodes <- new_nodes(plain_ids(table[[key]]), if (sided) table$side)
    return(new_listing(nodes, attributes = as.list(table)[setdiff(names(table)[-key], if (sided) "side")]))
  }
  if (name == "features") fail("usage", "features must be a path, or a data frame of node, feature and perhaps count")
  if (!is.atomic(table)) fail("usage", name, " must be a path, a vector or a data frame, not ", class(table)[1])
  if (name == "nodes") {
    return(new_listing(new_nodes(plain_ids(table))))
  }
  if (!is.null(names(table)) && !identical(names(table), known$names)) {
    known <- new_nodes(names(table))
  } else if (is.null(known)) {
    fail("data", name, ": a graph from a file has no order of nodes for a vector to follow; give the vector names")
  } else if (length(table) != length(known$names)) {
    fail("data", name, " has ", length(table), " labels for ", length(known$names), " nodes")
  }
  new_listing(known, attributes = list(block = table))
}
