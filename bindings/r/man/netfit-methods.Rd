\name{netfit-methods}
\alias{print.netfit}
\alias{summary.netfit}
\alias{print.summary.netfit}
\alias{coef.netfit}
\alias{confint.netfit}
\alias{predict.netfit}
\alias{simulate.netfit}
\alias{plot.netfit}
\alias{as_communities}
\alias{netfit_assign}
\alias{netfit_check}
\alias{netfit_report}
\title{Use a Fitted Block Model}
\description{Show a fit, predict edges, draw graphs from it, place new nodes, check it, and hand its blocks to igraph.}
\usage{
\method{print}{netfit}(x, ...)
\method{summary}{netfit}(object, ...)
\method{print}{summary.netfit}(x, rows = 20, ...)
\method{coef}{netfit}(object, ...)
\method{confint}{netfit}(object, parm = TRUE, level = 0.95, ...)
\method{predict}{netfit}(object, newdata = NULL, ...)
\method{simulate}{netfit}(object, nsim = 1, seed = NULL, ...)
\method{plot}{netfit}(x, parameter = x$pairs$parameter[1], ...)
as_communities(fit, graph = NULL)
netfit_assign(fit, edges = NULL, ...)
netfit_check(fit, data = NULL, ...)
netfit_report(fit, file = tempfile("report", fileext = ".html"), open = interactive())
}
\arguments{
  \item{x, object, fit}{a result of \code{\link{netfit}}.}
  \item{...}{the flags of \code{predict}, \code{generate}, \code{assign} and \code{check} (see \code{\link{netfit_options}}), or
    for \code{plot} the arguments of \code{\link{image}}.}
  \item{rows}{how many rows of each table to show.}
  \item{parm}{the names or numbers of some parameters.}
  \item{level}{must be 0.95.}
  \item{newdata}{pairs of nodes. Without it, \code{top = N} gives the N likeliest missing edges.}
  \item{nsim, seed}{the number of graphs, and the seed of the first. Without one, it comes from R's random numbers.}
  \item{parameter}{which parameter of the pairs of blocks to draw.}
  \item{graph}{the igraph graph, if the result should have its order of nodes and its modularity.}
  \item{edges}{all the edges of the new nodes. Without them, \code{nodes} or \code{features} places the nodes.}
  \item{data}{another graph on the same nodes, to check instead of the fitted one.}
  \item{file, open}{where to write the report, and whether to show it.}
}
\value{
  \code{coef} and \code{confint} give the covariates' effects and then the pairs' parameters, named like \code{affinity[0,1]}.
  \code{predict} and \code{netfit_assign} give a data frame, \code{simulate} a list of data frames of edges, and
  \code{netfit_check} a list of tables. \code{as_communities} gives a \code{communities} object, in which block 0 is group 1.
}
\examples{
fit <- netfit(netfit_generate(nodes = 200, blocks = 3)$edges)
confint(fit)
predict(fit, top = 3)
plot(fit)
}
