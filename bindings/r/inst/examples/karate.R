# Zachary's karate club, from igraph and back.
library(igraph)
library(netfit)

club <- make_graph("Zachary")
fit <- netfit(club, k = 2) # left to itself, netfit finds so small a graph too thin to divide
summary(fit)

# The members whose side is least sure, and the parameters with their intervals.
head(fit$nodes[order(fit$nodes$probability), ], 3)
cbind(estimate = coef(fit), confint(fit))

# Which model suits the club, and where does this one fail?
netfit_compare(club)$models
netfit_check(fit)$statistics

# Likely new friendships, and the clustering of clubs that the model could have made.
predict(fit, top = 3)
twins <- lapply(simulate(fit, nsim = 3, seed = 1), graph_from_data_frame, directed = FALSE)
sapply(c(list(club = club), twins), transitivity)

groups <- as_communities(fit, club)
modularity(groups)
plot(groups, club)
plot(fit)
