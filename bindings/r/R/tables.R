# The command's tables as data frames, with whatever columns they have.

node_columns <- c("node", "source", "target")
# The apostrophe that keeps a spreadsheet from running a cell; docs/results.md gives the rule.
guard <- "^'(?='*(?:[=@\t\r]|[+-](?!(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)\\z)))"

# Leaves nodes as their names.
read_table <- function(bytes) {
  table <- utils::read.csv(text = as_text(bytes), colClasses = "character", na.strings = character(), check.names = FALSE)
  for (label in names(table)) {
    cells <- sub(guard, "", table[[label]], perl = TRUE)
    table[[label]] <- if (label %in% node_columns) cells else utils::type.convert(cells, na.strings = "", as.is = TRUE)
  }
  table
}

# Puts the user's ids in the place of names, in a table or in each table of a list.
with_ids <- function(value, nodes) {
  if (is.data.frame(value) && !is.null(nodes)) {
    for (label in intersect(node_columns, names(value))) {
      found <- match(value[[label]], nodes$names)
      if (!anyNA(found)) value[[label]] <- nodes$ids[found]
    }
  } else if (is.list(value)) {
    value[] <- lapply(value, with_ids, nodes)
  }
  value
}

nodes_of <- function(table) list(ids = table[["node"]], names = table[["node"]], sides = table[["side"]])

# Sorts a table's rows as the nodes are sorted.
in_order <- function(table, nodes) {
  sorted <- table[order(find_nodes(nodes_of(table), nodes)), , drop = FALSE]
  `rownames<-`(sorted, NULL)
}

read_tables <- function(files) {
  files <- files[endsWith(names(files), ".csv")]
  stats::setNames(lapply(files, read_table), sub("\\.csv$", "", names(files)))
}
