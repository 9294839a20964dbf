import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from specmmd._core.adjustment import benjamini_hochberg, holm

pvalue_lists = st.lists(st.floats(1e-9, 1) | st.just(0.01), min_size=1, max_size=12).map(np.array)


@given(pvalue_lists)
def test_benjamini_hochberg_is_scipys(pvalues):
    assert benjamini_hochberg(pvalues) == pytest.approx(false_discovery_control(pvalues))


@given(pvalue_lists)
def test_holm_is_its_definition(pvalues):
    steps = np.array([p * np.sum(pvalues >= p) for p in pvalues])
    assert holm(pvalues) == pytest.approx([min(1, steps[pvalues <= p].max()) for p in pvalues])
