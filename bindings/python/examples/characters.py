# %% Who appears with whom in Les Misérables, and how often.
import tempfile

import networkx as nx

import netfit

graph = nx.les_miserables_graph()
fit = netfit.fit(graph)
print(fit)  # in a notebook, `fit` alone shows the report

# %% The blocks go back on the graph.
nx.set_node_attributes(graph, fit.nodes["block"].to_dict(), "block")
print(fit.nodes.nsmallest(3, "probability"))

# %% Every parameter has an interval.
print(fit.pairs.query("parameter == 'mean'").nlargest(3, "estimate"))

# %% Which model suits the graph, and where does this one fail?
print(netfit.compare(graph)["models"])
print(fit.check()["statistics"])

# %% Who might have met, and where would a new character belong?
print(fit.predict(top=3))
print(fit.assign([("Stranger", "Valjean", 2), ("Stranger", "Cosette", 1)]))

# %% A saved fit opens in the command and in R too.
with tempfile.TemporaryDirectory() as directory:
    fit.save(directory)
    print(repr(netfit.load(directory)))
