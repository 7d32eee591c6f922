\name{netfit-commands}
\alias{netfit_stats}
\alias{netfit_score}
\alias{netfit_compare}
\alias{netfit_generate}
\alias{netfit_sweep}
\title{The Other Commands}
\description{
  Describe a graph as netfit reads it, measure a partition, rank the models, draw a graph with planted blocks, and measure how the
  estimator scales.
}
\usage{
netfit_stats(data, ...)
netfit_score(data, partition, ...)
netfit_compare(data, ...)
netfit_generate(...)
netfit_sweep(...)
}
\arguments{
  \item{data}{a graph, as for \code{\link{netfit}}.}
  \item{partition}{a vector of labels that has names or is in the nodes' order, a data frame of nodes and labels, a
    \code{communities} object, or a path.}
  \item{...}{an argument for each flag of the command; see \code{\link{netfit_options}}.}
}
\value{A list of figures and data frames. That of \code{netfit_generate} has \code{edges}, and \code{nodes} with the true blocks.}
\examples{
planted <- netfit_generate(nodes = 200, blocks = 3)
netfit_score(planted$edges, planted$nodes)
netfit_compare(planted$edges)$models
}
