"""Keeping credentials out of what others may read: a store, a report, a Prefect server."""

import re
from collections.abc import Iterator
from typing import Any

_MASK = "***"
_SECRET_NAME = re.compile(
    r"((^|api[_-]?|access_|auth_|licen[cs]e_|private_|secret_)key|(^|_)(auth|pwd)"
    r"|authorization|passw(or)?d|passphrase|secret|token|credentials?)$",
    re.IGNORECASE,
)
_URL_SECRETS = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=\?)[\w%.-]+=[^\s,'\"]+")
_SHORTEST = 4  # Masking less than this wherever it occurs would spoil other words.


class Redactor:
    """Masks settings such as `api_key` wherever their values show, and URLs' logins and queries."""

    def __init__(self, settings: Any = None) -> None:
        """`settings` are tables and lists to any depth, as in JSON."""
        secrets = {text for text in _secrets_in(settings) if len(text) >= _SHORTEST}
        self._secrets = sorted(secrets, key=len, reverse=True)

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


def _secrets_in(value: Any, is_secret: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _secrets_in(inner, is_secret or _is_secret(name, inner))
    elif isinstance(value, list):
        for inner in value:
            yield from _secrets_in(inner, is_secret)
    elif is_secret:
        yield str(value)


def _is_secret(name: object, value: Any) -> bool:
    return not isinstance(value, bool | None) and bool(_SECRET_NAME.search(str(name)))
