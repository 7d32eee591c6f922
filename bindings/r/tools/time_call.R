# Prints the median seconds of the call that stands for a command line, with its tables as data frames.
#
#   Rscript time_call.R fit edges.csv --nested
#
# benchmarks/timing runs it for each feature.
library(netfit)

value_of <- function(word) {
  if (endsWith(word, ".csv")) return(read.csv(word))
  if (file.exists(file.path(word, "model.json"))) return(netfit_load(word))
  type.convert(word, as.is = TRUE)
}

words <- commandArgs(TRUE)
command <- words[1]
arguments <- list()
flags <- c(startsWith(words, "-"), TRUE)
for (i in seq_along(words)[-1]) {
  if (flags[i]) {
    arguments[[sub("^-+", "", words[i])]] <- if (flags[i + 1]) TRUE else value_of(words[i + 1])
  } else if (!flags[i - 1]) {
    arguments <- c(arguments, list(value_of(words[i])))
  }
}
call <- switch(command,
  fit = netfit,
  predict = predict,
  generate = if (inherits(arguments[[1]], "netfit")) simulate else netfit_generate,
  match.fun(paste0("netfit_", command))
)
seconds <- numeric()
while (length(seconds) < 5 && sum(seconds) < 1) {
  seconds <- c(seconds, system.time(do.call(call, arguments))[["elapsed"]])
}
cat(sort(seconds)[(length(seconds) + 1) %/% 2], "\n")
