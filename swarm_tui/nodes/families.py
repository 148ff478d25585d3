"""Who made a model, told from its id, whatever CLI or gateway serves it."""

import re

# The first match wins, so a distillation such as deepseek-r1-distill-llama goes to its publisher.
_FAMILIES = {
    "deepseek": r"deepseek",
    "nvidia": r"nemotron",
    "anthropic": r"anthropic|claude|opus|sonnet|haiku",
    "google": r"gemini|(?:code)?gemma",
    "meta": r"(?:code)?llama",
    "mistral": r"mistral|mixtral|codestral|devstral|magistral|ministral",
    "alibaba": r"qwen|qwq",
    "xai": r"grok",
    "moonshot": r"kimi|moonshot",
    "zhipu": r"(?:chat)?glm",
    "minimax": r"minimax",
    "microsoft": r"phi(?![a-z])",
    "cohere": r"command-[ra](?![a-z])",
    "amazon": r"nova-(?:micro|lite|pro|premier|\d)",
    "ibm": r"granite",
    "huggingface": r"smollm",
    "openai": r"(?:chat)?gpt|codex|o\d(?![a-z0-9])",
}
# Only for ids whose last part says nothing. openai/ is left out: gateways use it for a wire format.
_PUBLISHERS = {
    "anthropic": "anthropic",
    "google": "google",
    "meta-llama": "meta",
    "mistralai": "mistral",
    "x-ai": "xai",
    "qwen": "alibaba",
    "deepseek": "deepseek",
    "cohere": "cohere",
}


def family_of(model: str | None) -> str | None:
    *prefixes, name = (model or "").lower().split("/")
    for family, pattern in _FAMILIES.items():
        if re.search(rf"(?<![a-z0-9])(?:{pattern})", name):
            return family
    return _PUBLISHERS.get(prefixes[-1]) if prefixes else None
