"""What `provider = "…"` stands for."""

from typing import Literal, NamedTuple

Format = Literal["openai", "anthropic"]


class Provider(NamedTuple):
    url: str
    format: Format
    key_env: str | None
    """None for a server on the user's own machine, which needs no key and costs nothing."""


PROVIDERS: dict[str, Provider] = {
    "openai": Provider("https://api.openai.com/v1", "openai", "OPENAI_API_KEY"),
    "anthropic": Provider("https://api.anthropic.com/v1", "anthropic", "ANTHROPIC_API_KEY"),
    "google": Provider("https://generativelanguage.googleapis.com/v1beta/openai", "openai", "GEMINI_API_KEY"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "openai", "OPENROUTER_API_KEY"),
    "ollama": Provider("http://127.0.0.1:11434/v1", "openai", None),
    "lmstudio": Provider("http://127.0.0.1:1234/v1", "openai", None),
}
