"""Recognises a database's address, and hides the password in it. Works on URLs that do not parse, too."""

import re
from urllib.parse import unquote

SUFFIXES = (".duckdb", ".ddb", ".sqlite", ".sqlite3", ".db", ".db3")
_NOT_DATABASES = ("http", "https", "ftp", "sftp", "file", "s3", "s3a", "gs", "gcs", "az", "abfss", "hdfs")
_SCHEME = re.compile(r"\s*(?:jdbc:)?([a-z][\w+.-]+)://", re.IGNORECASE)
# Up to the last @, since a password may hold any character. Without an @, whatever is not a port.
_AFTER_USER = re.compile(r":/{1,2}[^:/\[]*:(?:(.*)@|(?!\d*(?:[/?,;]|$))(.+))", re.DOTALL)
# To the end, for the same reason.
_IN_PARAMETER = re.compile(
    r"(?:[?&;][\w.-]*(?:pass|pwd|secret|token|key|credential|odbc_connect)[\w.-]*|password|pwd)\s*=(.*)",
    re.IGNORECASE | re.DOTALL,
)


def scheme(text: str) -> str | None:
    match = _SCHEME.match(text)
    return match[1].lower() if match else None


def is_database(text: str) -> bool:
    if name := scheme(text):
        return name not in _NOT_DATABASES
    return text.lower().endswith(SUFFIXES)


def masked(text: str) -> str:
    """`text` with `***` for anything that could be a password."""
    for start, end in reversed(_secret_spans(text)):
        text = f"{text[:start]}***{text[end:]}"
    return text


def scrubbed(message: str, address: str) -> str:
    """`message` without the address's password, or the pieces a driver may have cut it into."""
    secrets = {address[start:end] for start, end in _secret_spans(address)}
    secrets |= {unquote(secret) for secret in secrets}
    secrets |= {piece for secret in secrets for piece in re.split(r"[@:/?&;=#\s]", secret) if len(piece) > 2}
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message


def _secret_spans(text: str) -> list[tuple[int, int]]:
    matches = (pattern.search(text) for pattern in (_AFTER_USER, _IN_PARAMETER))
    spans = sorted(match.span(match.lastindex or 0) for match in matches if match)
    if len(spans) == 2 and spans[0][1] >= spans[1][0]:
        return [(spans[0][0], len(text))]
    return spans
