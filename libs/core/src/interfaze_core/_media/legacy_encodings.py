"""Guesses the encoding of text that is not Unicode.

charset-normalizer tells scripts apart well, but takes a short Western text for almost anything. So
a text whose words look like those of a language in Latin letters is settled by their alphabet.
"""

import re
from contextlib import suppress
from itertools import islice

# Each encoding, the commonest first, with the letters that each of its languages adds to ASCII.
_WESTERN = (
    "àâæçéèêëîïôœùûü",
    "äöüßé",
    "áéíñóúü",
    "áàâãçéêíóôõú",
    "àçèéìíïòóùúü",
    "åæøé",
    "åäöéšž",
)
_RARER_WESTERN = ("áðéíóúýþæö", "äöõüšž")  # Turkish and Hungarian can pass for these.
_ALPHABETS = {
    "cp1252": (*_WESTERN, *_RARER_WESTERN),
    "cp1250": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "čćđšž", "ăâîşţ"),
    "iso8859_2": ("ąćęłńóśźż", "áčďéěíňóřšťúůýž"),
    "cp1254": ("âçğıîöşûü\u0307",),
    "cp1257": ("ąčęėįšųūž", "āčēģīķļņšūž"),
    "mac_roman": _WESTERN,
    "cp850": _WESTERN,
}
_OTHER_SCRIPTS = (
    *("cp1251", "gb18030", "cp932", "cp949", "big5", "euc_jp"),
    *("koi8_r", "cp866", "cp1253", "cp1255", "cp1256", "cp874"),
)
_NOT_ASCII_WORD = re.compile(rb"(?<![@-~\x80-\xff])[@-~]*+[\x80-\xff][@-~\x80-\xff]*+")
_ACCENTED = r"[^\W\x00-\xbf]"
_SIGN = r"(?:[^\w\x00-\x7f\xa0\xad\xb4\xb7\xd7\u2013\u2014\u2019\u2022\u2026]|[¹³¼½¾])"
_ODD = re.compile(
    rf"[a-z][À-ÖØ-ÞŠŽŒŸ¿]|œ[cæmprw]"
    rf"|[^\W\d_]{_SIGN}+[^\W\d_]|[\x80-\x9f\xa4\xa6\xa8\xac\xaf\xb8\u0192\u02c6\u02dc\u2500-\u25ff\ufffd]"
)
# Western languages hardly put their accents and signs in these places. Other alphabets, read as
# Western, do so all the time.
_UNLIKE_WESTERN = re.compile(
    r"è[aeiouyáéí]|è[^\Wl][aiouý]|\bè[a-z]{3}|[ìù]\w|\wà\w|ò[aeiouk]|õ(?!e)|(?<![odsmrbfcl])û|û[^\Wtrlcmn]"
    r"|(?<![hmç])ã(?![oes])|æ[aeiou]|[ia]æ\b|ñ(?![aeiouáéíóú])|iê\b|ê[bdgkp]|(?<![aeiou])ë"
    r"|[pt]ø[aeiáí]|[a-z]{2}(?<![cdkm]m)[¹³±¶¼¾]|[º¼¶¯][a-z]|[a-z]{2}[º£¥]|[¡-¿][¡-ÿ]{2}"
)
_NO_PLAIN_LETTER = re.compile(rb"[\xc0-\xff]{2,}")
# So much of everyday text lies in one stretch of each table: kana, Hangul, the commonest hanzi.
_USUAL_CHARACTERS = (
    ("cp932", b"\x82\x9f", b"\x83\x96", 0.25),
    ("euc_jp", b"\xa4\xa1", b"\xa5\xf6", 0.25),
    ("cp949", b"\xb0\xa1", b"\xc8\xfe", 0.97),
    ("gb18030", b"\xb0\xa1", b"\xd7\xf9", 0.93),
)
_MOST_WORDS = 2000
_ENOUGH_BYTES = 40


def guess_encoding(data: bytes) -> tuple[str, bool]:
    """Return the likeliest encoding and whether it is beyond doubt, or raise `UnicodeError`."""
    words = [found[0] for found in islice(_NOT_ASCII_WORD.finditer(data), _MOST_WORDS)]
    sample = b" ".join(words)
    if latin := _in_latin_letters(words):
        encoding, is_sure = latin
        if encoding == "cp1252":
            read = (word.decode(encoding, "replace") for word in words)
            unlike = sum(bool(_UNLIKE_WESTERN.search(w.lower()) or _ODD.search(w)) for w in read)
            is_sure = is_sure and unlike <= len(words) / 6
        return encoding, is_sure and not any(map(_NO_PLAIN_LETTER.fullmatch, words))
    return _in_east_asian(sample, data) or _in_another_script(sample[: 2**16], data)


def _in_latin_letters(words: list[bytes]) -> tuple[str, bool] | None:
    odd, is_one_language, letters = {}, {}, {}
    for encoding, alphabets in _ALPHABETS.items():
        read = [word.decode(encoding, "replace") for word in words]
        odd[encoding] = sum(
            bool(_ODD.search(word)) or not _fits(_letters(word), alphabets) for word in read
        )
        letters[encoding] = _letters("".join(read))
        is_one_language[encoding] = _fits(letters[encoding], alphabets)
    best = min(odd, key=lambda encoding: (odd[encoding], not is_one_language[encoding]))
    western, is_telling = odd["cp1252"], len(letters[best]) >= 5
    # Latin letters with accents are a minority in their words, unlike those of other scripts.
    joined = b"".join(words)
    if western and sum(byte > 127 for byte in joined) > 0.8 * len(joined):
        return None
    if odd[best] > len(words) / 3:
        return None
    # A list of Western names mixes languages, and a few letters fit another alphabet by chance.
    if best == "cp1252" or (western == odd[best] and not is_telling):
        has_rival = any(
            is_one_language[other] and odd[other] <= western for other in odd if other != "cp1252"
        )
        return "cp1252", not has_rival or _fits(letters["cp1252"], _WESTERN)
    if western <= len(words) / 5 and not is_one_language[best]:
        return "cp1252", True
    return best, is_one_language[best] and is_telling


def _in_east_asian(sample: bytes, data: bytes) -> tuple[str, bool] | None:
    for encoding, first, last, share in _USUAL_CHARACTERS:
        with suppress(UnicodeError):
            found = [c.encode(encoding) for c in sample.decode(encoding) if c > "~" and c.isalpha()]
            if sum(first <= code <= last for code in found) > share * len(found):
                data.decode(encoding)
                return encoding, 2 * len(found) >= _ENOUGH_BYTES
    return None


def _letters(text: str) -> set[str]:
    return set(re.findall(_ACCENTED, text.lower()))


def _fits(letters: set[str], alphabets: tuple[str, ...]) -> bool:
    return any(letters.issubset(alphabet) for alphabet in alphabets)


def _in_another_script(sample: bytes, data: bytes) -> tuple[str, bool]:
    from charset_normalizer import from_bytes

    sample = sample[: sample.rfind(b" ")] if len(sample) == 2**16 and b" " in sample else sample
    matches = list(from_bytes(sample, cp_isolation=list(_OTHER_SCRIPTS)))
    for match in matches:
        with suppress(UnicodeError):
            data.decode(match.encoding)
            is_clear = all(
                other.chaos > match.chaos + 0.02 or other.coherence < match.coherence - 0.1
                for other in matches
                if other is not match
            )
            is_long = sum(byte > 127 for byte in sample) >= _ENOUGH_BYTES
            return match.encoding, is_clear and is_long and match.chaos < 0.1
    try:
        data.decode("cp1252")
    except UnicodeError:
        raise UnicodeError("it is neither UTF-8 nor in another known encoding") from None
    return "cp1252", False
