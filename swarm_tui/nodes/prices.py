"""What a model's tokens cost, from the table that ships inside genai-prices. Nothing is fetched."""

from collections.abc import Iterator

from swarm_tui.domain.usage import Usage


def price_of(
    model: str | None, input_tokens: int, output_tokens: int, provider: str | None = None
) -> float | None:
    return cost_of(model, Usage(input_tokens=input_tokens, output_tokens=output_tokens), provider)


def cost_of(model: str | None, usage: Usage, provider: str | None = None) -> float | None:
    """US dollars at list price, or None where the table does not know the model or gives it no price."""
    if not model:
        return None
    import genai_prices  # slow to import, and most runs need no price

    tokens = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cached_tokens,
        cache_write_tokens=usage.cache_write_tokens,
    )
    for name, seller in _spellings(model, provider):
        try:
            found = genai_prices.calc_price(tokens, name, provider_id=seller)
        except (LookupError, ValueError):
            continue
        # An entry without rates adds up to zero, which would pass for free.
        if found.model_price.input_mtok is not None or name.endswith(":free"):
            return float(found.total_price)
    return None


def _spellings(model: str, provider: str | None) -> Iterator[tuple[str, str | None]]:
    """The names to look up. A named provider gets only its own prices, since others' may differ."""
    prefix, slash, rest = model.partition("/")
    yield model, provider
    if slash and provider in (None, prefix):
        yield rest, prefix
    if prefix == "models":  # as Google's model list spells them
        yield rest, provider
