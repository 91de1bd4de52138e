import numpy as np
import pytest

from epicore import InputError
from epicore.orders import parse_orders, possible_orders


@pytest.mark.parametrize("order", ["2-4", " 2 - 4 ", "2–4", range(2, 5), [2, 3, 4]])
def test_every_way_to_write_a_range(order):
    assert parse_orders(order, most=9) == range(2, 5)


@pytest.mark.parametrize("order", [3, "3", np.int32(3), "3-3", (3,)])
def test_every_way_to_write_one_order(order):
    assert parse_orders(order, most=9) == range(3, 4)


@pytest.mark.parametrize("order", [0, 10, "4-2", "2-10", "two", "", "2,3", 2.5, (2, 9), [], None])
def test_anything_else_is_refused(order):
    with pytest.raises(InputError, match="give a number from 1 to 9, or a range such as 1-3"):
        parse_orders(order, most=9)


def test_orders_stop_at_the_number_of_snps():
    assert possible_orders(range(2, 10), 5) == range(2, 6)
    assert possible_orders(range(2, 10), 50) == range(2, 10)
    with pytest.raises(InputError, match="order 2 needs more SNPs than the 1 here"):
        possible_orders(range(2, 10), 1)
