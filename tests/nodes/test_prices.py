import pytest

from swarm_tui.nodes.prices import price_of


@pytest.mark.parametrize(
    ("model", "provider"),
    [("gpt-4o", None), ("gpt-4o", "openai"), ("openai/gpt-4o", None), ("gpt-4o-2024-08-06", "openai")],
)
def test_a_known_model_costs_its_list_price(model, provider):
    assert price_of(model, 1000, 100, provider) == pytest.approx(0.0035)


@pytest.mark.parametrize(
    ("model", "provider"), [("no-such-model", None), ("", None), (None, "openai"), ("gpt-4o", "acme")]
)
def test_an_unknown_price_is_none_and_not_zero(model, provider):
    assert price_of(model, 1000, 100, provider) is None
