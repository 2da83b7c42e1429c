"""Tells which amount of a bill a label or a field's name means: its total, its tax, and so on."""

import re
from functools import lru_cache

from .._matching import folded, unaccented

_TAX = r"\b(?:gst|vat|sst|hst|tax(?:es)?|mwst|ust|btw|tva|iva|moms)\b"
_TOTAL = r"tota|\bamount\b|\bamt\b|\bdue\b|payable|summe|gesamt|endbetrag|te betalen|a payer"
# The first pattern that matches wins, so "Total qty" is a quantity and "Total incl. VAT" a total.
_ROLES = [
    (role, re.compile(pattern))
    for role, pattern in (
        ("quantity", r"\bqty\b|quantity|\bitems?\b|\bcount\b"),
        ("total", r"after (?:disc|tax|round|adj)|to be paid|(?:payment|balance) due"),
        ("discount", r"\bdisc|saving|rabatt|korting|remise|descuento"),
        ("subtotal", r"\b(?:sub|sous)\W*tota|zwischensumme|\bexc?l?\b|exclu|before|taxable|\bht\b"),
        ("tax", rf"^\W*{_TAX}.*\bincl|includes"),
        ("total", rf"(?:{_TOTAL}).*(?:\binc|\bwith\b|\binkl|\bttc\b)"),
        ("tax", rf"{_TAX}(?! invoice)"),
        ("change", r"\bchange\b|ruckgeld|wisselgeld|cambio"),
        ("payment", r"\bcash\b|tender|\bpaid\b|payment|received|\bvisa\b|card\b|gegeben|contant"),
        ("shipping", r"shipping|delivery|freight|postage|versand|verzend"),
        ("tip", r"\btip\b|gratuity|service charge"),
        ("total", _TOTAL),
    )
]
# A field is never held to "payment", which may be printed only as the total, or to "quantity",
# which has too many labels.
_ROLES_OF_FIELDS = ("total", "subtotal", "tax", "discount", "change", "shipping", "tip")
# A name with any other word, such as `total_assets`, is not from a bill.
_WORDS_OF_A_BILL = re.compile(
    rf"{_TAX}|\b(?:sub|(?:sub)?totaa?le?|amount|amt|due|payable|balance|grand|final|gross|invoice|"
    r"receipt|order|bill|sales|price|cost|value|sum|incl?|excl?|including|excluding|with|before|"
    r"after|discount|change|shipping|delivery|tip)\b"
)


def role_of_label(label: str) -> str | None:
    """Return which amount of a bill a folded label names, if any."""
    plain = unaccented(label)
    return next((role for role, pattern in _ROLES if pattern.search(plain)), None)


@lru_cache(maxsize=1024)
def role_of_field(name: str) -> str | None:
    """Return which amount of a bill a field is, if its name says nothing else."""
    words = words_of_name(name)
    other_words = _WORDS_OF_A_BILL.sub("", words).strip()
    if other_words:
        return None
    role = role_of_label(words)
    return role if role in _ROLES_OF_FIELDS else None


def words_of_name(name: str) -> str:
    """Return a name such as `amountDue` or `amount_due` as folded words."""
    return re.sub(r"[\W_]+", " ", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
