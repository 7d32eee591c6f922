# Nodes, and the binary format that io/read/exact.go describes.

# Writes values as the text that the command knows them by: a whole number never as 1e+05, and any other exactly.
spell <- function(values) {
  if (is.double(values) && !is.object(values)) {
    texts <- ifelse(values == trunc(values), sprintf("%.0f", values + 0), as.character(values))
    inexact <- which(as.numeric(texts) != values)
    return(as.character(replace(texts, inexact, sprintf("%.17g", values[inexact]))))
  }
  enc2utf8(as.character(values))
}

# Nodes in the user's order. An id stands twice only if it is on both sides.
new_nodes <- function(ids, sides = NULL) {
  names <- spell(ids)
  unsafe <- grep("\r", names, fixed = TRUE) # which would not survive a CSV parser
  list(ids = ids, names = replace(names, unsafe, encodeString(names[unsafe], quote = "'")), sides = sides)
}

join_ids <- function(first, second) {
  alike <- identical(class(first), class(second)) || is.numeric(first) && is.numeric(second)
  if (alike) c(first, second) else c(spell(first), spell(second))
}

two_sides <- function(first, second) new_nodes(join_ids(first, second), rep(0:1, c(length(first), length(second))))

take_nodes <- function(nodes, which) lapply(nodes, function(part) part[which])

join_nodes <- function(first, second) {
  sides <- if (!is.null(first$sides) && !is.null(second$sides)) c(first$sides, second$sides)
  list(ids = join_ids(first$ids, second$ids), names = c(first$names, second$names), sides = sides)
}

# Returns the position of each wanted node among others, or NA.
find_nodes <- function(wanted, among) {
  if (is.null(wanted$sides) || is.null(among$sides)) {
    return(match(wanted$names, among$names))
  }
  match(paste(wanted$sides, wanted$names), paste(among$sides, among$names))
}

add_nodes <- function(nodes, others) {
  new <- is.na(find_nodes(others, nodes))
  if (any(new)) join_nodes(nodes, take_nodes(others, new)) else nodes
}

# Sources and targets count the nodes from 1. Remarks are further keys of the header.
new_listing <- function(nodes, sources = integer(), targets = integer(), direction = "", columns = list(),
                        attributes = list(), remarks = list()) {
  mget(names(formals()))
}

encode <- function(listing) {
  columns <- Map(encode_column, listing$columns, names(listing$columns))
  attributes <- lapply(Filter(is.atomic, listing$attributes), function(values) replace(spell(values), is.na(values), ""))
  header <- list(
    nodes = length(listing$nodes$names), edges = length(listing$sources), sides = !is.null(listing$nodes$sides),
    direction = listing$direction, attributes = I(as.character(names(attributes))),
    columns = unname(lapply(columns, `[[`, "header"))
  )
  c(
    list(as.raw(0x89), charToRaw("netfit1"), to_json(c(header, listing$remarks)), charToRaw("\n")),
    list(listing$nodes$names), attributes,
    list(as.raw(listing$nodes$sides), as.integer(listing$sources) - 1L, as.integer(listing$targets) - 1L),
    lapply(columns, `[[`, "numbers")
  )
}

# Times are in seconds.
encode_column <- function(values, name) {
  if (inherits(values, c("Date", "POSIXt"))) values <- as.numeric(as.POSIXct(values))
  if (inherits(values, "difftime")) values <- as.numeric(values, units = "secs")
  if (is.numeric(values)) {
    return(list(header = list(name = name), numbers = as.double(values)))
  }
  if (!is.atomic(values) || is.complex(values)) fail("data", dQuote(name, FALSE), " must hold real numbers or text")
  levels <- unique(values[!is.na(values)])
  list(header = list(name = name, levels = I(spell(levels))), numbers = match(values, levels) - 1)
}
