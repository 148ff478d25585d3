"""Files that are known to hold secrets, by their path alone."""

import re
from fnmatch import translate
from functools import cache
from pathlib import PurePath

_SECRET_FOLDERS = {".ssh", ".aws", ".azure", ".gnupg", ".kube", ".docker", ".envs", ".env.d", ".secrets"}
_SECRET_FILES = (
    *(".env", ".env[._-]*", ".envs", "*.env", ".envrc", ".flaskenv", ".dev.vars", ".secrets", ".secret"),
    *(".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".htpasswd", ".s3cfg", ".boto"),
    *(".git-credentials", ".vault-token", ".vault[_-]pass*", ".dockercfg", "kubeconfig", "*.kubeconfig"),
    *("*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx"),
    *("*.tfstate", "*.tfvars", "*.tfvars.json", ".terraformrc", "*.ovpn", "local.settings.json"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "credentials", "client_secret*.json"),
    *(
        f"{stem}.{kind}"
        for stem in ("secrets", "secrets.*", "*.secrets", "credentials", ".credentials")
        for kind in ("json", "toml", "yaml", "yml")
    ),
)
# As in env.local and app.env.production. A module such as env.py or app.env.ts is code.
_FOR_A_STAGE = re.compile(
    r"(?:.*[._-])?env[._-](?:local|dev|development|prod|production|staging|test|secrets?)"
)
_COPY_OR_STAGE = re.compile(
    r"(?:[._ -](?:backup|bak|old|orig|save|swp|copy|local|dev|prod|production|staging|\d+)|~){1,4}$"
)
_TEMPLATES = ("example", "sample", "template", ".dist")


def holds_secrets(path: PurePath) -> bool:
    return is_secret_folder(path) or is_secret_file(path.name)


def is_secret_folder(path: PurePath) -> bool:
    return not _SECRET_FOLDERS.isdisjoint(part.lower() for part in path.parts)


def is_secret_file(name: str) -> bool:
    name = name.lower()
    spellings = {name, _COPY_OR_STAGE.sub("", name)}
    by_name = any(_FOR_A_STAGE.fullmatch(each) or _secret_file().match(each) for each in spellings)
    return by_name and not name.endswith(_TEMPLATES)


@cache
def _secret_file() -> re.Pattern[str]:
    return re.compile("|".join(map(translate, _SECRET_FILES)))
