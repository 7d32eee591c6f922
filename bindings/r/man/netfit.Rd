\name{netfit}
\alias{netfit}
\alias{netfit_pool}
\alias{netfit_options}
\alias{netfit_save}
\alias{netfit_load}
\title{Fit a Stochastic Block Model}
\description{
  \code{netfit} finds the blocks of a network, and \code{netfit_pool} joins fits of the same data that ran apart.
  \code{netfit_options} lists the further arguments of a command, with their defaults.
  \code{netfit_save} and \code{netfit_load} write and open a result directory, which the command and the Python package share.
}
\usage{
netfit(data, ...)
netfit_pool(fits, ...)
netfit_options(command = "fit")
netfit_save(fit, directory, force = FALSE)
netfit_load(directory)
}
\arguments{
  \item{data}{an igraph graph, a data frame of edges, a matrix (base or \pkg{Matrix}), or the path of a file.}
  \item{...}{an argument for each flag of the command, such as \code{k = 4}, \code{nested = TRUE} or \code{time_limit = "5m"}.
    \code{init} and \code{fixed} take a vector, a data frame or a \code{communities} object. \code{progress} takes a function of
    the share that is done and a text, and \code{quiet = TRUE} hides the progress bar.}
  \item{fits}{a list of fits or of result directories.}
  \item{command}{the name of one of netfit's commands.}
  \item{fit}{a result of \code{netfit}.}
  \item{directory}{the path of a result directory.}
  \item{force}{whether an earlier result may be replaced.}
}
\value{
  A list of class \code{"netfit"}, which holds the whole result and so survives \code{saveRDS}.
  \item{labels}{each node's most probable block, counting from 0, in the order of the input's nodes.}
  \item{nodes, blocks, pairs}{the result's tables, beside any others that the model has.}
  \item{model}{the fit's figures and options.}
  \item{summary}{what the command would have said.}
  Errors have the class \code{"netfit_error"}, and \code{"netfit_data_error"} or \code{"netfit_usage_error"} by their cause.
}
\seealso{\code{\link{predict.netfit}}, \code{\link{netfit_compare}}}
\examples{
planted <- netfit_generate(nodes = 200, blocks = 3)
fit <- netfit(planted$edges)
head(fit$nodes)
}
