"""What a model's tokens cost, from the table that ships inside genai-prices. Nothing is fetched."""

from collections.abc import Iterator


def price_of(
    model: str | None, input_tokens: int, output_tokens: int, provider: str | None = None
) -> float | None:
    """US dollars at list price, or None where the table does not know the model or gives it no price."""
    if not model:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    for name, seller in _spellings(model, provider):
        try:
            found = calc_price(usage, name, provider_id=seller)
        except (LookupError, ValueError):
            continue
        # An entry without rates adds up to zero, which would pass for free.
        if found.model_price.input_mtok is not None or name.endswith(":free"):
            return float(found.total_price)
    return None


def _spellings(model: str, provider: str | None) -> Iterator[tuple[str, str | None]]:
    """A named seller is held to its own list, since another's price for that model may differ."""
    prefix, slash, rest = model.partition("/")
    yield model, provider
    if slash and provider in (None, prefix):
        yield rest, prefix
    if prefix == "models":  # as Google's model list spells them
        yield rest, provider
