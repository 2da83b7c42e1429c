"""Keeps the secrets in a URL out of metadata and errors.

A signature also changes from run to run, which would make every document look new.
"""

import re
from urllib.parse import unquote

_SECRET = re.compile(
    r"x-(amz|goog|oss)-.*|(.*[-_])?(signature|sig|token|secret|password|credential|hmac|jwt|auth)"
    r"|(api|access|auth|rl)?[-_]?(key|token)|(aws|oss)accesskeyid|googleaccessid",
    re.IGNORECASE,
)
# These have ordinary names, and belong to a signature only beside one: S3, CloudFront and Azure.
_BESIDE_A_SECRET = re.compile(
    r"expires|policy|key-pair-id|s(v|s|rt|r|p|e|t|pr|ip|i|dd|es)|sk(oid|tid|t|e|s|v)", re.IGNORECASE
)
_PARTS = re.compile(r"(.*?://)(?:([^/?#]*)@)?([^?#]*)\??([^#]*)(.*)", re.DOTALL)
_SHORTEST_SECRET = 8


def public_url(url: str) -> str:
    """Return a URL without its password, signature or token."""
    return _split(url)[0]


def without_secrets(text: str, url: str) -> str:
    """Remove a URL's secrets from a text that may quote it."""
    public, secrets = _split(url)
    text = text.replace(url, public)
    for secret in secrets:
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, "***").replace(unquote(secret), "***")
    return text


def _split(url: str) -> tuple[str, list[str]]:
    # Not `urlsplit`, which raises on a malformed URL: the error for that needs a name too.
    parts = _PARTS.fullmatch(url)
    assert parts
    scheme, user, place, query, fragment = parts.groups("")
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    secrets = [value for name, _, value in pairs if _SECRET.fullmatch(name)]
    if not (secrets or user):
        return url, []
    kept = "&".join(
        name + sign + value
        for name, sign, value in pairs
        if not (secrets and (_SECRET.fullmatch(name) or _BESIDE_A_SECRET.fullmatch(name)))
    )
    return scheme + place + (f"?{kept}" if kept else "") + fragment, [*secrets, user]
