"""Files that are known to hold secrets, by their path alone."""

from fnmatch import fnmatch
from pathlib import PurePath

_SECRET_FOLDERS = {".ssh", ".aws", ".gnupg", ".kube", ".docker"}
_SECRET_FILES = (
    *(".env", ".env.*", "*.env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd"),
    *("*.pem", "*.key", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx", "*.tfstate", "*.tfvars"),
    *("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".git-credentials"),
    *("credentials", "credentials.json", "secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml"),
)
_TEMPLATES = (".example", ".sample", ".template")


def holds_secrets(path: PurePath) -> bool:
    name = path.name.lower()
    by_name = any(fnmatch(name, pattern) for pattern in _SECRET_FILES) and not name.endswith(_TEMPLATES)
    return by_name or not _SECRET_FOLDERS.isdisjoint(path.parts)
