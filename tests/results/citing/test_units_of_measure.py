"""A number in another unit of measure does not bear a figure out."""

import pytest

from interfaze_core.results import cite


def claim_of(figure, printed):
    [claim] = cite(f"The stated limit is {figure} here.", f"The stated limit is {printed} here.")
    return claim


@pytest.mark.parametrize(
    ("figure", "printed", "number"),
    [
        ("5 mg", "5 g", "5"),
        ("5mg", "5g", "5"),
        ("500 mg", "500 g", "500"),
        ("2000 mg", "2000 g", "2000"),
        ("12019 hours", "12019 days", "12019"),
        ("2.5 milligrams", "2.5 µg", "2.5"),
        ("**1,200** km", "1200 miles", "1,200"),
        ("30 ft", "30 m", "30 ft"),
        ("a 30-day term", "30 weeks", "30"),
        ("2 weeks", "two months", "2"),
        ("40 °C", "40°F", "40"),
        ("16 GB", "16 MB", "16"),
    ],
)
def test_another_unit_is_flagged_and_its_place_is_still_cited(figure, printed, number):
    claim = claim_of(figure, printed)
    assert claim.unverified == [number]
    assert [match.text for match in claim.matches] == [f"The stated limit is {printed} here."]


@pytest.mark.parametrize(
    ("figure", "printed"),
    [
        ("5 mg", "5mg"),
        ("5 milligrams", "5 MG"),
        ("5 mcg", "5 µg"),
        ("30 feet", "30 ft"),
        ("30 minutes", "30m"),
        ("$5mm", "$5m"),
        ("a 2-month term", "two months"),
        ("5 mg", "5"),
        ("5", "5 g"),
        ("5 mg", "5 given daily"),
        ("30 days", "30 business days"),
        ("500 mg", "500 g, or 500 mg"),
    ],
)
def test_the_same_unit_or_none_bears_a_figure_out(figure, printed):
    assert claim_of(figure, printed).unverified == []


def test_each_figure_of_a_claim_is_held_to_its_own_unit():
    assert claim_of("5 mg in 10 ml", "10 mg in 5 ml").unverified == ["5", "10"]


def test_the_next_cell_is_no_unit():
    table = "| Item | Weight, kg | Size |\n|---|---|---|\n| Tent | 5 | L |"
    assert cite("The tent weighs 5 kg.", table)[0].unverified == []


def test_a_noun_after_a_year_is_no_unit():
    source = "In 2019 days lost to illness rose, and hours worked fell by 3%."
    [claim] = cite("In 2019 hours worked fell by 3%.", [source])
    assert claim.unverified == []
