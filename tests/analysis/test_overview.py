import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import linreg
from linreg.workflow.overview import histogram, most_correlated


def test_correlations_are_pandas_pairwise_ones_at_any_offset_and_scale():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.integers(-99, 99, (300, 4)) @ random.integers(-3, 4, (4, 4)))
    frame = frame.mask(random.random(frame.shape) < 0.3).assign(same=2.5, empty=np.nan)
    moved = (frame + 1.7e9) * [1, 2.0**500, 2.0**-600, 1, 1, 1]
    pd.testing.assert_frame_equal(linreg.correlations(moved.assign(text="a")), frame.corr())


def test_the_most_correlated_of_many_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 500))).add_prefix("c")
    frame["y"] = frame.c7 - frame.c300
    assert most_correlated(frame, "y", list(frame.columns[:-1]), 2) == ["c7", "c300"]


@given(st.lists(st.floats() | st.integers(0, 50).map(lambda i: i / 10), max_size=40))
def test_a_histogram_counts_every_finite_value_in_few_bins(values):
    bars = histogram(pd.Series(values, dtype=float))
    assert bars.counts.sum() == np.isfinite(values).sum()
    assert len(bars.counts) <= 41 and np.isfinite(bars.edges).all()


@pytest.mark.parametrize("step", [1, 0.005])
def test_evenly_spread_rounded_values_make_no_comb(step):
    counts = histogram(pd.Series(np.repeat(np.arange(130) * step, 50))).counts
    assert len(set(counts[:-1])) == 1


def test_labels_and_dates_are_all_counted():
    bars = histogram(pd.Series([*"aaabb", *map(str, range(100)), None]))
    assert (bars.labels[:2], bars.labels[-1], bars.counts.sum()) == (("a", "b"), "91 others", 105)
    bars = histogram(pd.Series(pd.date_range("2024-01-01", "2024-12-31")))
    assert (bars.labels[1], bars.counts[1], bars.counts.sum()) == ("2024-02", 29, 366)
