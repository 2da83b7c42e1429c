"""Finds the secrets in a URL, by their names and by their values.

They must stay out of metadata, errors and caches. A signature also changes from run to run, which
would make every document look new.
"""

import html
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

_SECRET_NAME = re.compile(
    r"x-(amz|goog|oss)-.*|(.*[-_])?(signature|sig|token|secret|password|credential|hmac|jwt|auth)"
    r"|(api|access|auth|rl)?[-_]?(key|token)|(aws|oss)accesskeyid|googleaccessid",
    re.IGNORECASE,
)
# A secret unless its value is as short as a flag's.
_LIKELY_NAME = re.compile(
    r"(?!.*(page|next|continuation|sync)).*"
    r"(token|auth|authorization|secret|signature|passw(or)?d|pwd|passcode|credentials?"
    r"|assertion|(api|app|access|auth|secret|private|subscription|resource)[-_]?key)|pw|otp",
    re.IGNORECASE,
)
# A secret if its value is opaque, even in the form of an id.
_DOUBTFUL_NAME = re.compile(
    r".*(sess(ion)?[-_]?(id|key)?|ticket|nonce)|sid|code|sas|access|pass|sign", re.IGNORECASE
)
_ID_NAME = re.compile(
    r".*(ids?|hash|sha\d*|md5|checksum|digest|etag|commit|rev(ision)?|version|cursor|name|path)"
    r"|.*(page|next|continuation|sync).*|utm_.*"
    r"|.*(number|[-_]no)|at|tag|branch|blob|tree|order|invoice|sku|product|case|report|post|cb"
    r"|[vqp]|ref|list|doc(ument)?|file|folder|item|video|query|search|title|slug|after|before",
    re.IGNORECASE,
)
# These have ordinary names, and belong to a signature only beside one, as in S3 and Azure.
_BESIDE_A_SECRET = re.compile(
    r"expires|policy|key-pair-id|s(v|s|rt|r|p|e|t|pr|ip|i|dd|es)|sk(oid|tid|t|e|s|v)"
    r"|expires_in|token_type",
    re.IGNORECASE,
)
# A JSON web token, a signed list of fields, or a key with a well-known prefix.
_SECRET_VALUE = re.compile(
    r"(?<![\w-])eyJ[\w-]{8,}\.[\w-]*\.|(^|[~&,;])(hmac|signature|sig)=.{8}|^Bearer[ +]"
    r"|^(sk[-_]|gh[pousr]_|github_pat_|glpat-|hf_|ya29\.|AIza|AKIA)(?=.*[A-Z])[\w.-]{16,}$"
    r"|^xox[a-z]-\d[\w-]{16,}$|^(bot)?\d{6,}:[\w-]{30,}$|^s--[\w-]{8,}--$"
)
# A UUID, a ULID and a Google Drive id.
_ID_VALUE = re.compile(
    r"[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}|0[\dA-HJKMNP-TV-Z]{25}|1[\w-]{32}|1[\w-]{43}"
)
# A hash beside a time limit signs the link, as in nginx.
_HASH_NAME = re.compile(r"md5|hash|digest", re.IGNORECASE)
_TIME_LIMIT = re.compile(r"(^|&)(e|exp|expires?|expiry)=\d", re.IGNORECASE)
_PARTS = re.compile(r"(.*?://)(?:([^/?#]*)@)?([^?#]*)\??([^#]*)#?(.*)", re.DOTALL)
_SESSION_IN_PATH = re.compile(r";\w*sess\w*=([^/;]*)", re.IGNORECASE)
_AFTER_A_SEMICOLON = re.compile(r";([\w-]+=)([^/;]*)")
_CAMEL_CASE = re.compile(r"[a-z]*([A-Z](?=[a-z]*[aeiouy]|(?<=[AEIOU]))[a-z]+)+")
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_LONGEST_FLAG = 5
_SHORTEST_SECRET = 8
_SHORTEST_OPAQUE = 20
# Random text changes between capitals, small letters and digits sooner than this, on average.
_SHORTEST_MEAN_WORD = 3.5
_FEWEST_VOWELS = 0.3


class _Secret(NamedTuple):
    value: str
    before: str = ""
    after: str = ""


def public_url(url: str) -> str:
    """Return a URL without its password, signature or token. One with none comes back as it is."""
    return _split(url)[0]


def without_secrets(text: str, url: str) -> str:
    """Remove a URL's secrets from a text that may quote it."""
    return replaced(text, replacements([url]))


def replacements(urls: Iterable[str]) -> dict[str, str]:
    """Return each form in which a text may quote these URLs' secrets, and what to put for it."""
    found = {}
    for url in urls:
        public, secrets = _split(url)
        if secrets:
            found[url] = public
        for value, before, after in secrets:
            if _is_distinctive(value, before):
                before = after = ""
            if value:
                found |= dict.fromkeys(_spellings(before + value + after), f"{before}***{after}")
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


def replaced(text: str, found: dict[str, str]) -> str:
    """Apply `replacements` to a text."""
    for secret, harmless in found.items():
        text = text.replace(secret, harmless)
    return text


def _spellings(text: str) -> list[str]:
    plain = unquote(text)
    encoded = [quote(form, safe="", errors="replace") for form in (text, plain)]
    forms = [text, plain, *encoded, html.escape(plain)]
    return [*forms, *(form.replace("/", "\\/") for form in forms)]


def _is_distinctive(value: str, before: str) -> bool:
    """Whether it can be removed wherever it stands, with no harm to a document's own words."""
    is_word = re.fullmatch(r"[A-Z]?[a-z]{1,14}", value) is not None
    is_file = before == "key=" and re.search(r"\.\w{2,4}$", value) is not None
    return len(value) >= _SHORTEST_SECRET and not (is_word or is_file)


def _split(url: str) -> tuple[str, list[_Secret]]:
    # Not `urlsplit`, which raises on a malformed URL: the error for that needs a name too.
    if not (parts := _PARTS.fullmatch(url)):
        return url, []
    scheme, user, place, query, fragment = parts.groups("")
    secrets = [_Secret(user, "//", "@"), _Secret(user.partition(":")[2], ":", "@")] if user else []
    place = _public_place(place, secrets)
    query = _public_pairs(query, secrets)
    route, mark, pairs = fragment.rpartition("?")
    pairs = _public_pairs(pairs, secrets)
    if not secrets:
        return url, []
    fragment = route + mark + pairs if pairs else route
    return scheme + place + (query and f"?{query}") + (fragment and f"#{fragment}"), secrets


def _public_place(place: str, secrets: list[_Secret]) -> str:
    secrets += map(_Secret, _SESSION_IN_PATH.findall(place))
    steps = _public_parameters(_SESSION_IN_PATH.sub("", place), secrets).split("/")
    public = [_public_step(step, before, secrets) for before, step in pairwise(steps)]
    return "/".join([steps[0], *public])


def _public_step(step: str, before: str, secrets: list[_Secret]) -> str:
    """A path is mostly ids, which look random too. So a step needs a name or a known form."""
    is_named = _LIKELY_NAME.fullmatch(before) or before in ("sig", "signed")
    if _SECRET_VALUE.search(unquote(step)) or (is_named and _is_opaque(unquote(step))):
        secrets.append(_Secret(step))
        return "***"
    pairs = [pair.partition("=") for pair in step.split("&") if "=" in pair]
    if any(_LIKELY_NAME.fullmatch(name) and _is_secret(name, value) for name, _, value in pairs):
        return _public_pairs(step, secrets) or "***"
    return step


def _public_parameters(text: str, secrets: list[_Secret]) -> str:
    def public(found: re.Match[str]) -> str:
        if not _is_secret(found[1].rstrip("="), unquote(found[2])):
            return found[0]
        secrets.append(_Secret(found[2], found[1]))
        return ""

    return _AFTER_A_SEMICOLON.sub(public, text)


def _public_pairs(text: str, secrets: list[_Secret]) -> str:
    kept: list[str] = []
    found: list[_Secret] = []
    has_time_limit = _TIME_LIMIT.search(text)
    for pair in filter(None, text.split("&")):
        name, sign, value = pair.partition("=")
        signs = has_time_limit and _HASH_NAME.fullmatch(name) and _is_opaque(unquote(value))
        if signs or _is_secret(unquote(name), unquote(value)):
            found.append(_Secret(value, name + sign))
        elif not value.strip("=") and _is_bare_secret(unquote(pair)):
            found.append(_Secret(pair))
        else:
            kept.append(_public_parameters(pair, found))
    if not found:
        return text
    secrets += found
    return "&".join(pair for pair in kept if not _BESIDE_A_SECRET.fullmatch(pair.partition("=")[0]))


def _is_secret(name: str, value: str) -> bool:
    name = name.removeprefix("amp;").rpartition("[")[2].strip("_]") or name
    if _SECRET_NAME.fullmatch(name) or _SECRET_VALUE.search(value):
        return True
    if "://" in value:  # A link to a signed link. Each level is shorter, so this ends.
        return value.count("://") > _LONGEST_FLAG or public_url(value) != value
    if _LIKELY_NAME.fullmatch(name):
        return len(value) > _LONGEST_FLAG
    if _DOUBTFUL_NAME.fullmatch(name):
        return _is_opaque(value) or _ID_VALUE.fullmatch(value) is not None
    return _is_opaque(value) and not (_ID_NAME.fullmatch(name) or _ID_VALUE.fullmatch(value))


def _is_bare_secret(value: str) -> bool:
    # An anchor that is made of a hash is all in one case.
    return value not in (value.lower(), value.upper()) and _is_secret("", value)


def _is_opaque(value: str) -> bool:
    if len(value) < _SHORTEST_OPAQUE or not re.fullmatch(r"[\w+/=.~:*!-]+", value, re.ASCII):
        return False
    if re.fullmatch(r"(?=.*[a-f])(?=.*\d)[\da-f]{32,}", value, re.IGNORECASE):
        return True
    if _CAMEL_CASE.fullmatch(value):
        return False
    words = _WORD_OR_NUMBER.findall(value)
    size = sum(map(len, words))
    is_a_file = re.search(r"\.[a-z][a-z\d]{1,3}$", value) is not None
    few_separators = size >= len(value.rstrip("=")) * 0.85
    has_short_words = size < len(words) * _SHORTEST_MEAN_WORD
    return few_separators and not is_a_file and (has_short_words or _cannot_be_spoken(value))


def _cannot_be_spoken(value: str) -> bool:
    """Random text in one case has long runs of letters, but few vowels."""
    letters = re.sub(r"\d", "", value.lower())
    vowels = sum(letter in "aeiou" for letter in letters)
    is_mixed = value.isalnum() and len(re.findall(r"\d+", value)) > 1
    return is_mixed and len(letters) * 2 > len(value) and vowels < len(letters) * _FEWEST_VOWELS
