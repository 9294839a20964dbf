"""AnnData objects and their files."""

import json
import sys

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from specmmd import compare, pooled_test, screen
from specmmd._tables import sources

from compare_support import findings, refusal


@pytest.fixture
def cells():
    """Treatment raises IL2 in X, CD4 in the layer, and the second component."""
    rng, treated = np.random.default_rng(0), np.tile([0, 1], 60)
    obs = pd.DataFrame(
        {"arm": pd.Categorical.from_codes(treated, ["control", "treated", "unused"])}
    )
    obs = obs.assign(type=np.repeat(["B", "T"], 60), depth=1000.0 * treated).rename(index=str)
    x, layer = (rng.poisson(1 + 4 * np.outer(treated, np.eye(3)[gene])) for gene in (2, 0))
    return anndata.AnnData(
        sparse.csr_matrix(x.astype(np.float32)),
        obs,
        pd.DataFrame(index=["CD4", "CD8", "IL2"]),
        obsm={"X_pca": rng.normal(np.outer(treated, [0, 3]))},
        layers={"spliced": layer},
    )


def differing(found):
    return found.columns.index[found.columns["pvalue"] <= 0.01].tolist()


@pytest.mark.parametrize("most_unpacked", [0, 2**22])
def test_genes_keep_their_names_and_obs_only_labels(cells, monkeypatch, most_unpacked):
    monkeypatch.setattr(sources, "_MOST_UNPACKED", most_unpacked)
    found = compare(cells, by="arm", strata="type", rng=0)
    assert (differing(found), found.coverage) == (["IL2"], (3, 3))
    assert set(found.typical["treated"].index) <= set(cells.obs_names[1::2])
    assert differing(compare(cells[::2], cells[1::2, ::-1], strata="type", rng=0)) == ["IL2"]
    ranked = screen(cells, by="arm", within="type", rng=0).sort_values("type")
    assert ranked[["type", "group", "columns"]].to_numpy().tolist() == [
        ["B", "treated", ["IL2"]],
        ["T", "treated", ["IL2"]],
    ]


def test_use_rep_and_layer(cells):
    assert differing(compare(cells, by="arm", use_rep="X_pca", rng=0)) == ["X_pca[1]"]
    assert differing(compare(cells, by="arm", layer="spliced", rng=0)) == ["CD4"]
    assert differing(compare(cells, by=cells.obs["arm"], use_rep="X", rng=0)) == ["IL2"]


def test_repeated_names_are_numbered_and_a_gene_may_be_named_like_a_label(cells):
    cells.var_names = ["arm", "arm-1", "arm"]
    assert differing(compare(cells, by="arm", rng=0)) == ["arm-2"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"use_rep": "X_pac"}, "no 'X_pac' for use_rep=; did you mean 'X_pca'"),
        ({"layer": "counts"}, "no 'counts' for layer=; there are 'spliced'"),
        ({"layer": "spliced", "use_rep": "X_pca"}, "not both"),
        ({"clusters": "donor"}, "no column 'donor' for clusters=; there are 'arm'"),
    ],
)
def test_bad_options(cells, options, words):
    with pytest.raises(ValueError, match=words):
        compare(cells, by="arm", **options)


def test_files(run, cells, tmp_path):
    cells.write_h5ad("cells.h5ad")
    assert findings(run, "cells.h5ad", "--by", "arm")["columns"][0]["name"] == "IL2"
    out = run("cells.h5ad", "--by", "arm", "--layer", "spliced", "--json", command="screen")[1]
    assert json.loads(out)[0]["columns"] == ["CD4"]
    assert "only for AnnData" in refusal(run, "clean.csv", "--by", "arm", "--use-rep", "X_pca")
    (tmp_path / "broken.h5ad").write_text("not what it claims")
    assert "not a readable .h5ad file" in refusal(run, "broken.h5ad", "--by", "arm")


def test_without_anndata_one_line_says_how_to_install_it(run, cells, monkeypatch):
    cells.write_h5ad("cells.h5ad")
    monkeypatch.setitem(sys.modules, "anndata", None)
    assert "pip install anndata" in refusal(run, "cells.h5ad", "--by", "arm")


def test_the_raw_part_and_a_backed_view(cells, tmp_path):
    cells.raw = cells
    assert differing(compare(cells.raw, by=cells.obs["arm"], rng=0)) == ["IL2"]
    cells.write_h5ad(tmp_path / "cells.h5ad")
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    assert differing(compare(backed[backed.obs["type"] == "T"], by="arm", rng=0)) == ["IL2"]
    with pytest.raises(ValueError, match=r"pass x\.X, or use compare"):
        pooled_test(cells, cells)
