# %% Cluster a nearest-neighbour graph of handwritten digits.
import anndata
import scanpy
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

import netfit

pixels, digits = load_digits(return_X_y=True)
adata = anndata.AnnData(pixels)
scanpy.pp.neighbors(adata, n_neighbors=15, use_rep="X")

# %% One call in the place of scanpy.tl.leiden.
scanpy.tl.leiden(adata, flavor="igraph")
netfit.cluster(adata)

# %% If you know how many clusters there are, say so. A hierarchy gives every scale at once.
netfit.cluster(adata, k=10, key_added="ten")
netfit.cluster(adata, nested=True, key_added="nested")

# %% For comparison, the general model, which cuts each digit into its styles.
adata.obs["general"] = netfit.BlockModel().fit_predict(adata.obsp["connectivities"])

for key in ["leiden", "netfit", "ten", *adata.obs.filter(like="level"), "general"]:
    print(f"{key:15} {adata.obs[key].nunique():3} clusters, ARI {adjusted_rand_score(digits, adata.obs[key]):.2f}")

# %% The images that netfit is least sure of.
print(adata.obs.assign(digit=digits).nsmallest(5, "netfit_probability")[["digit", "netfit", "netfit_probability"]])
