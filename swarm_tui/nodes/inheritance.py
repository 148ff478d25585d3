"""Which of our environment variables a node's program inherits.

An agent CLI gets no API key unless its node names one, because it would bill the key in place of a
subscription. A gateway's address is withheld together with its key: left alone, the address would
receive the subscription's token.

A login shell also runs this file, after the user's profile, so it imports nothing of ours.
"""

import re
from collections.abc import Collection, Mapping

# What an agent sets for its children. With these, another agent refuses to start or joins its session.
_PARENT_AGENT = re.compile(
    "CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|SESSION_ID|CHILD_SESSION|EXECPATH)|CLAUDE_PROJECT_DIR"
    "|CODEX_(SANDBOX.*|THREAD_ID|CI)|GEMINI_CLI|GEMINI_CLI_IDE_.*|OPENCODE|OPENCODE_(PID|CLIENT)"
    "|COPILOT_(CLI|AGENT_SESSION_ID)"
)
_KEY = re.compile("(.*)_API_KEY|(ANTHROPIC)_AUTH_TOKEN")
_ADDRESS = re.compile("(.*)_(?:BASE_URL|API_BASE|API_URL|ENDPOINT)")
_GATEWAY_SETTING = re.compile("(.*)_CUSTOM_HEADERS|CLAUDE_CODE_USE_(FOUNDRY)")
_OTHER_CREDENTIAL = re.compile("(CLAUDE_CODE)_OAUTH_TOKEN|(.*)_(?:AUTH|BEARER)_TOKEN")
# Variables belong together if their names start alike. These are the exceptions.
_SAME_SERVICE = {
    "CLAUDE_CODE": "ANTHROPIC",
    "FOUNDRY": "ANTHROPIC_FOUNDRY",
    "CODEX": "OPENAI",
    **dict.fromkeys(("GEMINI", "GEMINI_CLI", "GOOGLE_GEMINI", "GOOGLE_VERTEX", "CODE_ASSIST"), "GOOGLE"),
}


class AddressWithoutKey(ValueError):
    """The node or its CLI sets a gateway's address, and the only key for it would be withheld."""


def inherited(
    environ: Mapping[str, str], named_keys: Collection[str] | None, own: Collection[str]
) -> dict[str, str]:
    """`named_keys` is None for a program that may have every key. `own` names what it sets itself."""
    kept = {name: value for name, value in environ.items() if not _PARENT_AGENT.fullmatch(name)}
    if named_keys is None:
        return kept
    keys = {name: service for name in kept if (service := _service(name, _KEY))}
    gateways = {_service(name, _ADDRESS) for name, value in kept.items() if value}
    # A node that names one key of an inherited gateway gets that gateway as the user set it up.
    chosen = {keys.get(name) for name in named_keys} & gateways
    withheld = {name for name in keys if name not in named_keys and keys[name] not in chosen}
    keyless = {keys[name]: name for name in sorted(withheld) if kept[name]}

    supplied = {_service(name, _KEY, _OTHER_CREDENTIAL) for name in (*own, *named_keys)}
    for name in own:
        if (service := _service(name, _ADDRESS)) in keyless and service not in supplied:
            raise AddressWithoutKey(
                f"it has {name} set but no key for that address, which would get your sign-in instead; "
                f'give the node api_key_env = "{keyless[service]}", or a key of its own in env'
            )
    withheld |= {name for name in kept if _service(name, _ADDRESS, _GATEWAY_SETTING) in keyless}
    return {name: value for name, value in kept.items() if name not in withheld}


def withheld_gateway(environ: Mapping[str, str], kept: Collection[str], keys: Collection[str]) -> str | None:
    """Says which address was withheld along with one of `keys`, if any was, and how to use it."""
    for key in (key for key in keys if environ.get(key) and key not in kept):
        for name in environ:
            if name not in kept and _service(name, _ADDRESS) == _service(key, _KEY) != "":
                return f'{name} is not used; to go through that gateway, give the node api_key_env = "{key}"'
    return None


def _service(name: str, *kinds: re.Pattern[str]) -> str:
    """The service that a variable of one of these kinds is for. Empty for any other variable."""
    for kind in kinds:
        if found := kind.fullmatch(name):
            prefix = found[found.lastindex or 0]
            return _SAME_SERVICE.get(prefix, prefix)
    return ""
