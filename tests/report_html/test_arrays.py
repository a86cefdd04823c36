import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdsignal.report.html.arrays import Groups, packed, some_rows
from tests.report_html.pages import unpacked


@pytest.mark.parametrize(
    ("values", "digits", "kind"),
    [
        ([-1.0, 1.55], 2, "u1"),
        ([-1.0, 1.56], 2, "u2"),
        ([1.03521, 1.69056], 5, "u2"),
        ([3782.13, 69_000.01], 2, "u4"),
        ([-2_208_988_800, 4_102_444_800], 0, "f8"),
        ([0.01, 1e30], 2, "f8"),
        ([], 2, "u1"),
    ],
)
def test_values_take_the_narrowest_kind_that_holds_them(values, digits, kind):
    content = packed(np.array(values), digits)
    assert content["kind"] == kind
    assert unpacked(content).tolist() == pytest.approx(values, rel=1e-15)


@given(st.lists(st.floats(-1e9, 1e9)), st.integers(0, 5))
def test_packing_only_rounds(values, digits):
    back = unpacked(packed(np.array(values), digits))
    assert back.tolist() == pytest.approx(values, abs=0.51 * 10**-digits)


@pytest.mark.parametrize(("bars", "size"), [(2, 1), (60_000, 1), (60_001, 3), (120_001, 5)])
def test_groups_agree_with_plain_slices(bars, size):
    values = np.random.default_rng(0).normal(size=bars)
    slices = [values[first : first + size].tolist() for first in range(0, bars, size)]
    groups = Groups(bars)
    assert groups.first(values).tolist() == [some[0] for some in slices]
    assert groups.last(values).tolist() == [some[-1] for some in slices]
    assert groups.low(values).tolist() == list(map(min, slices))
    assert groups.high(values).tolist() == list(map(max, slices))
    np.testing.assert_allclose(groups.mean(values), [sum(s) / len(s) for s in slices], atol=1e-6)


@pytest.mark.parametrize("count", [0, 120, 121, 5000])
def test_some_rows_keep_both_ends_of_every_column(count):
    columns = np.random.default_rng(count).normal(size=(3, count))
    rows = some_rows(120, *columns).tolist()
    assert rows == sorted(set(rows))
    assert len(rows) == count if count <= 120 else 60 <= len(rows) <= 120
    for order in columns.argsort().tolist():
        assert {*order[:10], *order[-10:]} <= set(rows)
