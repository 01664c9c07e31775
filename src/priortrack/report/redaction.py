"""Keeping credentials out of a record, for a report gets passed around."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

_MASK = "***"
_SECRET_NAME = re.compile(
    r"((^|api_?|access_|auth_|licen[cs]e_|private_|secret_)key|(^|_)(auth|pwd)"
    r"|passw(or)?d|passphrase|secret|token|credentials?)$",
    re.IGNORECASE,
)
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=\?)[\w%.-]+=[^\s,'\"]+")
_SHORTEST = 4  # Masking less than this wherever it occurs would spoil other words.


class Redactor:
    """Masks settings such as `api_key` wherever their values show, and URLs' logins and queries."""

    def __init__(self, settings: Iterable[Mapping[str, Any]]) -> None:
        secrets = {str(v) for one in settings for name, v in one.items() if _is_secret(name, v)}
        self._secrets = sorted((s for s in secrets if len(s) >= _SHORTEST), key=len, reverse=True)

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: _MASK if _is_secret(name, v) else self(v) for name, v in value.items()}
        if isinstance(value, list):
            return list(map(self, value))
        if not isinstance(value, str):
            return value
        for secret in self._secrets:
            value = value.replace(secret, _MASK)
        return _URL_SECRETS.sub(_MASK, value) if "://" in value else value


def _is_secret(name: str, value: Any) -> bool:
    return not isinstance(value, bool | None) and bool(_SECRET_NAME.search(name))
