"""Keeps keys and tokens out of prompts and journals."""

import re
from collections.abc import Iterable, Mapping
from functools import cache

MASK = "[masked]"
SHORTEST_SECRET = 8

_SECRET_NAME = re.compile(r"(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)(?:_|$)", re.IGNORECASE)
_WORD_OR_PATH = re.compile(r"[A-Z]?[a-z]{1,14}|[A-Z]{1,15}|(?:~|\.{0,2})/.*")
_WELL_KNOWN = (
    # Without its last line, a private key is masked as far as its base64 goes.
    r"-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:(?:(?!-----).)*+-----END [A-Z ]{0,60}-----|(?:\s++[A-Za-z0-9+/=]{16,}+)*+)",
    r"sk-(?=[\w-]{0,60}[A-Z0-9])[\w-]{20,}+",  # OpenAI, Anthropic, OpenRouter; not a kebab-case name
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+",  # Stripe
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",  # AWS
    r"AIza[\w-]{35}",  # Google
    r"gh[pousr]_[A-Za-z0-9]{30,}+|github_pat_\w{30,}+",
    r"glpat-[\w-]{20,}+",
    r"xox[abeprs]-[A-Za-z0-9-]{10,}+",  # Slack
    r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}+|xai-[A-Za-z0-9]{40,}+|pypi-AgE[\w-]{30,}+",
    r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}+",  # JSON Web Token
)


def mask_well_known(text: str, keep_lines: bool = False) -> tuple[str, int]:
    """The text without tokens or private keys of well-known kinds, and how many there were."""
    return _pattern().subn(lambda found: MASK + "\n" * (found[0].count("\n") * keep_lines), text)


def mask_secrets(text: str, secrets: Iterable[str]) -> str:
    """Without these values, and without what is of a well-known kind."""
    return mask_well_known(mask_values(text, secrets))[0]


def secret_values(variables: Mapping[str, str]) -> list[str]:
    """The values whose names say that they are secret, but for a path, or a word such as `postgres`."""
    named = (value for name, value in variables.items() if _SECRET_NAME.search(name))
    return [value for value in named if not _WORD_OR_PATH.fullmatch(value)]


def mask_values(text: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    return text


@cache
def _pattern() -> re.Pattern[str]:
    private_key, *tokens = _WELL_KNOWN
    return re.compile(rf"{private_key}|(?<![\w-])(?:{'|'.join(tokens)})", re.DOTALL | re.ASCII)
