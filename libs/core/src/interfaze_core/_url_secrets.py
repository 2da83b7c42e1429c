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
# A flag's value is no longer than "false".
_LONGEST_FLAG = 5
# Links in a link are examined by recursion. One with more of them counts as a secret unseen.
_MOST_NESTED_LINKS = 5
# A shorter secret could be part of a document's own text, so it is removed only beside its name.
_SHORTEST_SECRET = 8
# A shorter value is too short to be told from a name or a word by its looks.
_SHORTEST_OPAQUE = 20
# The share of letters and digits in a token. A slug or a path has more separators.
_LEAST_ALPHANUMERIC = 0.85
# Random text changes between capitals, small letters and digits sooner than this, on average.
_SHORTEST_MEAN_WORD = 3.5
# The share of vowels among letters: about 0.4 in English, and 0.2 in random text.
_FEWEST_VOWELS = 0.3


class _Secret(NamedTuple):
    """A secret, and what stands on either side of it in the URL."""

    value: str
    before: str = ""
    after: str = ""


def public_url(url: str) -> str:
    """Return a URL without its password, signature or token. One with none comes back as it is."""
    return _split(url)[0]


def without_secrets(text: str, url: str) -> str:
    """Remove a URL's secrets from a text that may quote it."""
    return replaced(text, replacements([url]))


def without_login(text: str) -> str:
    """Return a text whose URLs have no password and no query. A store's query is all settings."""
    text = re.sub(r"(?<=://)[^/:@\s]*:[^/\s]*@", "", text)
    return re.sub(r"(://[^?\s]*)\?\S*", r"\1", text)


def without_queries_or_users(text: str) -> str:
    """Do more than `without_login`, for a text that quotes an address too malformed to take apart.

    It may lack its scheme, and its user's name may be a token. In a store's URL, that name is no
    secret: Azure puts the container there.
    """
    return re.sub(r"""\?[^\s'"]+|(?<=//)[^/\s]+@""", "", text)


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
    # The longest first, so that a secret inside another form does not break that one up.
    return dict(sorted(found.items(), key=lambda item: -len(item[0])))


def replaced(text: str, found: dict[str, str]) -> str:
    """Apply `replacements` to a text."""
    for secret, harmless in found.items():
        text = text.replace(secret, harmless)
    return text


def _spellings(text: str) -> list[str]:
    """Return a text as it is, percent-decoded and -encoded, and escaped for HTML and for JSON."""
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
    """Return a URL without its secrets, and those. Each `_public_` step adds what it takes out."""
    # Not `urlsplit`, which raises on a malformed URL: the error for that needs a name too.
    if not (parts := _PARTS.fullmatch(url)):
        return url, []
    scheme, userinfo, host_and_path, query, fragment = parts.groups("")
    secrets = []
    if userinfo:
        password = userinfo.partition(":")[2]
        secrets += [_Secret(userinfo, "//", "@"), _Secret(password, ":", "@")]
    public = scheme + _public_path(host_and_path, secrets)
    if query := _public_pairs(query, secrets):
        public += f"?{query}"
    if fragment := _public_fragment(fragment, secrets):
        public += f"#{fragment}"
    return (public if secrets else url), secrets


def _public_fragment(fragment: str, secrets: list[_Secret]) -> str:
    """A fragment may hold pairs, as in OAuth's implicit grant (RFC 6749), even after a route."""
    route, mark, pairs = fragment.rpartition("?")
    pairs = _public_pairs(pairs, secrets)
    return route + mark + pairs if pairs else route


def _public_path(host_and_path: str, secrets: list[_Secret]) -> str:
    secrets += map(_Secret, _SESSION_IN_PATH.findall(host_and_path))
    without_session = _SESSION_IN_PATH.sub("", host_and_path)
    segments = _public_parameters(without_session, secrets).split("/")
    public = [_public_segment(segment, before, secrets) for before, segment in pairwise(segments)]
    return "/".join([segments[0], *public])


def _public_segment(segment: str, before: str, secrets: list[_Secret]) -> str:
    """A path is mostly ids, which look random too. So a segment needs a name or a known form."""
    is_named = _LIKELY_NAME.fullmatch(before) or before in ("sig", "signed")
    if _SECRET_VALUE.search(unquote(segment)) or (is_named and _is_opaque(unquote(segment))):
        secrets.append(_Secret(segment))
        return "***"
    for pair in segment.split("&"):
        name, equals, value = pair.partition("=")
        if equals and _LIKELY_NAME.fullmatch(name) and _is_secret(name, value):
            return _public_pairs(segment, secrets) or "***"
    return segment


def _public_parameters(text: str, secrets: list[_Secret]) -> str:
    """Take out the secrets among parameters of the form `;name=value`."""

    def public(found: re.Match[str]) -> str:
        if not _is_secret(found[1].rstrip("="), unquote(found[2])):
            return found[0]
        secrets.append(_Secret(found[2], found[1]))
        return ""

    return _AFTER_A_SEMICOLON.sub(public, text)


def _public_pairs(text: str, secrets: list[_Secret]) -> str:
    """Take out the secrets among pairs of the form `name=value&`, and the rest of a signature."""
    kept: list[str] = []
    found: list[_Secret] = []
    has_time_limit = _TIME_LIMIT.search(text) is not None
    for pair in filter(None, text.split("&")):
        if secret := _secret_in_pair(pair, has_time_limit=has_time_limit):
            found.append(secret)
        else:
            kept.append(_public_parameters(pair, found))
    if not found:
        return text
    secrets += found
    return "&".join(pair for pair in kept if not _BESIDE_A_SECRET.fullmatch(pair.partition("=")[0]))


def _secret_in_pair(pair: str, *, has_time_limit: bool) -> _Secret | None:
    name, equals, value = pair.partition("=")
    is_signature = has_time_limit and _HASH_NAME.fullmatch(name) and _is_opaque(unquote(value))
    if is_signature or _is_secret(unquote(name), unquote(value)):
        return _Secret(value, name + equals)
    # A token may stand alone, with base64's padding as its only "=".
    if not value.strip("=") and _is_bare_secret(unquote(pair)):
        return _Secret(pair)
    return None


def _is_secret(name: str, value: str) -> bool:
    name = _bare_name(name)
    if _SECRET_NAME.fullmatch(name) or _SECRET_VALUE.search(value):
        return True
    if "://" in value:  # A link to a signed link. Each level is shorter, so this ends.
        return value.count("://") > _MOST_NESTED_LINKS or public_url(value) != value
    if _LIKELY_NAME.fullmatch(name):
        return len(value) > _LONGEST_FLAG
    if _DOUBTFUL_NAME.fullmatch(name):
        return _is_opaque(value) or _ID_VALUE.fullmatch(value) is not None
    return _is_opaque(value) and not (_ID_NAME.fullmatch(name) or _ID_VALUE.fullmatch(value))


def _bare_name(name: str) -> str:
    """Return `token` for `amp;token`, `auth[token]` or `_token`."""
    return name.removeprefix("amp;").rpartition("[")[2].strip("_]") or name


def _is_bare_secret(value: str) -> bool:
    # An anchor that is made of a hash is all in one case.
    return value not in (value.lower(), value.upper()) and _is_secret("", value)


def _is_opaque(value: str) -> bool:
    """Whether a value looks machine-made: a long hex digest, or random text."""
    if len(value) < _SHORTEST_OPAQUE or not re.fullmatch(r"[\w+/=.~:*!-]+", value, re.ASCII):
        return False
    if re.fullmatch(r"(?=.*[a-f])(?=.*\d)[\da-f]{32,}", value, re.IGNORECASE):
        return True
    if _CAMEL_CASE.fullmatch(value):
        return False
    words = _WORD_OR_NUMBER.findall(value)
    size = sum(map(len, words))
    is_a_file = re.search(r"\.[a-z][a-z\d]{1,3}$", value) is not None
    few_separators = size >= len(value.rstrip("=")) * _LEAST_ALPHANUMERIC
    has_short_words = size < len(words) * _SHORTEST_MEAN_WORD
    return few_separators and not is_a_file and (has_short_words or _has_few_vowels(value))


def _has_few_vowels(value: str) -> bool:
    """Random text in one case has long runs of letters, but few vowels."""
    letters = re.sub(r"\d", "", value.lower())
    vowels = sum(letter in "aeiou" for letter in letters)
    is_mixed = value.isalnum() and len(re.findall(r"\d+", value)) > 1
    is_mostly_letters = len(letters) * 2 > len(value)
    return is_mixed and is_mostly_letters and vowels < len(letters) * _FEWEST_VOWELS
