"""Which ignored files a change makes outdated."""

import pytest

from redproof.runners.pytest.build_products import outdated

PRODUCTS = ["shop/orders_pb2.py", "shop/_orders_version.py", "shop/_fast.abi3.so"]


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        ("proto/orders.proto", {"shop/orders_pb2.py"}),
        ("shop/fast.c", {"shop/_fast.abi3.so"}),
        ("shop/orders.py", set()),
        ("shop/prices.json", set()),
    ],
)
def test_a_product_is_outdated_by_its_own_source_alone(changed, expected):
    assert outdated(PRODUCTS, [changed]) == expected
