"""Secrets that are known by the name that they are given, as in `DB_PASSWORD=…` and `"apiKey": "…"`.

The hard part is to leave code alone: `password = form.password` and `token: str` hold no secret.
"""

import re
from collections.abc import Iterator

from swarm_tui.text.secret_names import is_certainly_secret, is_secret_name, words_of
from swarm_tui.text.secret_shapes import Span, is_placeholder

_SETTINGS_FILE = re.compile(r"\.(?:ya?ml|ini|cfg|conf|cnf|properties|env)\b", re.IGNORECASE)
_NAME_END_AND_SIGN = re.compile(
    r"""(?=[psktac])
    (?P<name_end>(?:pass(?:word|wd|phrase)?|pwd?|secret|key|token|auth|credentials?|sig)
        (?:[_-]?(?:base|prod|production|dev|test|staging|live|old|new|\d{1,2}))?)
    (?P<sign>
        (?:\\?["'`]\]?|\*\*)?[ \t]{0,40}+
        (?::[ ]?(?:str|string|&str|Final)[ ]=|:=|=>|=(?![=~])|:(?!:))[ \t]{0,40}+
      | ["']?\n[^\n]{0,40}?value:[ ]+     # a Kubernetes variable
      | ["'],[ ]?(?:default=)?(?=["'])    # define("DB_PASSWORD", "…"), or a default for a variable
      | "[ ]value=                        # an XML attribute
      | >(?=[^<\s]{1,200}</)              # an XML element
      | [ ](?=[^\s=-])                    # a flag, or a Dockerfile's ENV
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."
_QUOTED = re.compile(r"""(?:[bur]|SecretStr\()?(\\?["'`])((?:(?!\1)[^\n\\]|(?!\1)\\.){1,500}+)\1""")
_UNQUOTED = re.compile(r"""[^\s"'`]{1,500}+""")
# Most texts need none of the rest, so `re` compiles them at their first use.
_DEFAULT = r"(?:\$\{\w+:)?-(?=.*\})"  # as in ${PASSWORD:-value}
_CODE = r"[-!&*@$(\[{]*(?:[^\W\d]\w*(?:(?:\??\.|->|::)\w+)*(?:[(\[<].*)?)?[!?,;:)\]}]*"
_WORD_WITH_DIGITS = r"(?=.*\d)[^\W_]+"
_NAME_OR_PATH = r"[A-Z]+(?:_[A-Z\d]+)+|(?:~|\.{0,2})(?:/[a-z_.][\w.-]*)+/?|\w+://.*|\S+\.(?:pem|key|json|txt)"
_NO_VALUE = (
    r"(?i:true|false|null|none|nil|yes|required|optional|string|hidden|redacted|undefined)"
    r"|[~^=<>v]*\d+\.\d+\.[\dx*]+"  # a package's version
)
_ECHO = r"(?i)pass|pwd|secret|key|token"
_LONG_RUN = r"[A-Za-z0-9+/]{12,}"


def named_secrets(text: str, file_name: str = "") -> Iterator[list[Span]]:
    """In a file of settings a bare word is a value, where in code it would be a variable."""
    in_settings, done = bool(_SETTINGS_FILE.search(file_name)), 0
    for found in _NAME_END_AND_SIGN.finditer(text):
        if found.start() < done:
            continue
        lead_in = text[max(0, found.start() - 80) : found.start()]
        before = lead_in.rstrip(_NAME_CHARACTERS)
        name = lead_in[len(before) :] + found["name_end"]
        if _is_setting(name, before, found["sign"]) and (
            span := _secret(text, found, name, before, in_settings)
        ):
            done = span[1]
            yield [span]


def _is_setting(name: str, before: str, sign: str) -> bool:
    if sign == " ":
        fits = name.startswith("--") or before.endswith("ENV ") or name == "requirepass"
    elif sign[1:2] == ",":
        fits = name.isupper() and before[-2:-1] == "("
    else:
        fits = sign != ">" or before.endswith("<")
    return fits and name.lower() not in ("key", "pass") and (is_secret_name(name) or name == "requirepass")


def _secret(text: str, found: re.Match[str], name: str, before: str, in_settings: bool) -> Span | None:
    if quoted := _QUOTED.match(text, found.end()):
        start, value = quoted.start(2), quoted[2]
        if before.endswith(quoted[1]) and quoted[1] not in found["sign"]:
            return None  # as in input("Password: "), where this quotation mark closes a string
    elif unquoted := _UNQUOTED.match(text, found.end()):
        start, value = unquoted.start(), unquoted[0]
    else:
        return None
    if default := re.match(_DEFAULT, value):
        start, value = start + default.end(), value[default.end() :].partition("}")[0]
    elif not quoted:
        value = _bare_value(value, name, found["sign"], before, in_settings)
    return (start, start + len(value)) if _is_secret(name, value) else None


def _bare_value(word: str, name: str, sign: str, before: str, in_settings: bool) -> str:
    """The value that an unquoted word holds, or nothing if it is code or prose."""
    if sign == ">":
        return word.partition("<")[0]
    if sign == "=" and before.endswith(("?", "&", ";")):  # in an address or a connection string
        return re.split("[;]" if before.endswith(";") else "[&#)]", word)[0]
    is_variable = name.isupper() and sign[0] in "=: " and not sign.startswith(" =")
    if in_settings or "value:" in sign or not re.fullmatch(_CODE, word):
        return "" if word.startswith(("*", "!", "&", "(", "[", "{", "\\")) else word.rstrip(",;")
    if is_variable and word.isalnum() and not word.isupper() and (sign == "=" or word.islower()):
        return word
    return word if re.fullmatch(_WORD_WITH_DIGITS, word) and not re.match(_ECHO, word) else ""


def _is_secret(name: str, value: str) -> bool:
    if (
        len(value) < 4
        or is_placeholder(value)
        or re.fullmatch(_NAME_OR_PATH, value)
        or re.fullmatch(_NO_VALUE, value)
    ):
        return False
    if " " in value:  # mostly a message or a label
        return name.lower().endswith("passphrase") or (
            name.isupper() and is_certainly_secret(name) and not re.search(_ECHO, value) and value.islower()
        )
    if not is_certainly_secret(name) and name != "requirepass":
        return _looks_random(value)
    repeats_its_name = {*words_of(value)} <= {*words_of(name), "password"} and not any(
        map(str.isdigit, value)
    )
    return not repeats_its_name


def _looks_random(value: str) -> bool:
    runs = re.findall(_LONG_RUN, value.replace("-", "") if re.fullmatch(r"[0-9a-fA-F-]+", value) else value)
    mixed = any(re.search(r"\d[A-Za-z]", run) for run in runs)
    return len(value) >= 16 and (mixed or len(re.findall(r"\d[A-Za-z]|[a-z][A-Z][A-Z\d]", value)) >= 4)
