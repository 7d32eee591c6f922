# Runs the command as a child process. cmd/netfit/bridge.go is the other end.

# Milliseconds that an abandoned command may take to remove what it had begun to write.
clean_up_time <- 1000

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value

fail <- function(kind, ...) {
  stop(errorCondition(paste0(...), class = c(paste0("netfit_", kind, "_error"), "netfit_error")))
}

executable <- function() {
  system.file("bin", if (.Platform$OS.type == "windows") "netfit.exe" else "netfit", package = "netfit", mustWork = TRUE)
}

# Runs the command in a scratch directory that holds the inputs, each a list of vectors named by its path.
# Returns what it printed and said, and each of the outputs: a file's bytes, or a list of them for a directory.
run <- function(arguments, inputs = list(), outputs = list(), progress = NULL) {
  scratch <- tempfile("netfit-")
  dir.create(scratch)
  on.exit(unlink(scratch, recursive = TRUE))
  for (path in names(inputs)) write_pieces(inputs[[path]], file.path(scratch, path))
  messages <- execute(arguments, scratch, progress)
  places <- lapply(outputs, function(path) if (path == basename(path)) file.path(scratch, path) else path)
  list(printed = read_bytes(file.path(scratch, "printed")), messages = messages, files = lapply(places, collect))
}

write_pieces <- function(pieces, path) {
  dir.create(dirname(path), showWarnings = FALSE)
  file <- file(path, "wb")
  on.exit(close(file))
  for (piece in pieces) writeBin(piece, file, endian = "little", useBytes = TRUE)
}

read_bytes <- function(path) readBin(path, "raw", file.size(path))

as_text <- function(bytes) `Encoding<-`(rawToChar(bytes), "UTF-8")

from_json <- function(bytes, ...) jsonlite::parse_json(as_text(bytes), simplifyVector = TRUE, ...)

to_json <- function(value) charToRaw(enc2utf8(jsonlite::toJSON(value, auto_unbox = TRUE, null = "null", digits = I(17))))

collect <- function(path) {
  if (!dir.exists(path)) {
    return(read_bytes(path))
  }
  # A directory of the user's may hold other things too.
  model <- file.path(path, "model.json")
  listed <- if (file.exists(model)) c("model.json", from_json(read_bytes(model))$files$name) else dir(path, "\\.csv$")
  sapply(listed, function(name) read_bytes(file.path(path, name)), simplify = FALSE)
}

execute <- function(arguments, scratch, progress) {
  child <- processx::process$new(
    executable(), arguments,
    stdin = "|", stdout = file.path(scratch, "printed"), stderr = "|",
    wd = scratch, env = c("current", NETFIT_BRIDGE = "r"), encoding = "UTF-8", windows_hide_window = TRUE
  )
  on.exit({
    close(child$get_input_connection()) # the command ends when this closes
    child$wait(clean_up_time)
    child$kill()
  })
  messages <- character()
  while (child$is_incomplete_error()) {
    child$poll_io(-1)
    for (line in child$read_error_lines()) {
      event <- if (startsWith(line, "{\"")) jsonlite::parse_json(line) else list(text = line) # only a crash writes other lines
      if (is.null(event$done)) messages <- c(messages, event$text) else if (!is.null(progress)) progress(event$done, event$text)
    }
  }
  child$wait()
  check_exit(child$get_exit_status(), messages)
  messages
}

check_exit <- function(code, messages) {
  crashed <- any(startsWith(messages, "goroutine ")) # Go's crashes exit with 2 as well
  if (code %in% 1:2 && length(messages) > 0 && !crashed) fail(c("data", "usage")[code], messages[length(messages)])
  if (!identical(code, 0L)) {
    fail("process", paste(c(paste("the netfit process failed with exit code", code), utils::head(messages, 40)), collapse = "\n"))
  }
}

# Calls work with a function that draws its progress, once it has taken half a second.
with_bar <- function(work) {
  start <- Sys.time()
  width <- 0
  on.exit(if (width > 0) message("\r", strrep(" ", width), "\r", appendLF = FALSE))
  work(function(done, doing) {
    if (difftime(Sys.time(), start, units = "secs") >= 0.5) {
      line <- sprintf("%3.0f%% |%-24s| %s", 100 * done, strrep("#", floor(24 * done)), doing)
      message("\r", formatC(line, width = -width), appendLF = FALSE)
      width <<- nchar(line)
    }
  })
}
