"""A figure is unverified unless some source bears it out, however that writes it."""

import pytest

from interfaze_core.documents import Passage
from interfaze_core.results import cite

REPORT = "Results (in millions)\n\n| | 2024 | Change, % |\n|---|---|---|\n| Revenue | 4,210 | 6.5 |"


def unverified(answer, source):
    return [figure for claim in cite(answer, source) for figure in claim.unverified]


@pytest.mark.parametrize(
    ("figure", "printed"),
    [
        ("1950", "1,950.00"),
        ("$1,950.00", "1.950,00 USD"),
        ("1,950", "1 950"),
        ("**950**", "９５０"),
        ("120", "| Loss | (120) |"),
        ("-120", "| Loss | (120) |"),
        ("$4.2 million", "$4,200,000"),
        ("$4.2B", "$4.2 billion"),
        ("4,200,000", "4.2 million"),
        ("$4,210 million", REPORT),
        ("$4.21 billion", REPORT),
        ("6.5%", REPORT),
        ("12 percent", "12%"),
        ("10%", "10 to 12%"),
        ("5 March 2024", "2024-03-05"),
        ("March 5, 2024", "05/03/2024, 25/03/2024"),
        ("March 5", "5 Mar 2024"),
        ("March 2024", "5 Mar 2024"),
        ("5 March 2024", "Statement for 2024. Paid on 5 Mar."),
        ("2024", "05/03/24"),
        ("2:30 pm", "14:30"),
        ("INV-1001", "inv 1001"),
        ("`AB12CD`", "ab12cd"),
        ("1001", "INV-1001-2"),
        ("FY2024", "fiscal 2024"),
        ("FY24", "FY 2024"),
        ("H1", "the first half"),
        ("1,012 kg", "1,012 kg zu 3,50 und 4,20"),
        ("+44 20 7946 0958", "020 7946 0958"),
        ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
        ("3-1", "3–1"),
        ("1491–1510", "from 1491 to 1510"),
        ("24-hour", "24 hours"),
        ("clause 5 may apply", "clause 5"),
        ("on 4 March 12 people", "March 4: 12 of them"),
    ],
)
def test_a_figure_is_borne_out_in_another_form(figure, printed):
    assert unverified(f"It says {figure} there.", printed) == []


@pytest.mark.parametrize(
    ("figure", "printed"),
    [
        ("950", "1,950.00"),
        ("950", "9,500 and 95 and 9.50"),
        ("12250", "| 12 | 250 |"),
        ("-120", "120"),
        ("€950", "$950"),
        ("$4.2 billion", "$4.2 million"),
        ("$4,210 billion", REPORT),
        ("$4.2 billion", REPORT),
        ("12%", "12 months"),
        ("19", "2004-10-19"),
        ("6 March 2024", "5 March 2024, 6 days"),
        ("March 5, 2023", "5 March 2024, and 2023"),
        ("3 May 2024", "05/03/2024, 25/03/2024"),
        ("1", "It says one thing there."),
        ("April 2024", "From April 2023 to 2024"),
        ("April 2024", "5 March 2024"),
        ("2:30 pm", "2:30 am"),
        ("INV-1002", "INV-1001 and 1002"),
        ("A12", "A123"),
        ("4B", "4A"),
        ("+44 20 7946 0959", "+44 20 7946 0958"),
        ("DE89 3704 0044 0532 0130 01", "DE89 3704 0044 0532 0130 00"),
        ("９５１", "950"),
    ],
)
def test_another_figure_is_given_as_written(figure, printed):
    assert unverified(f"It says **{figure}** there. So: {figure}.", printed) == [figure] * 2


@pytest.mark.parametrize(
    "answer",
    [
        "1. Rent\n2) Deposit\n\n**3.** Keys\n\n### 4. Bins",
        "It is due [1], and held [2, 3][^4] (Source 5) 【6】.",
        "See [the lease](https://example.com/2024/7) or https://example.com/8.",
        "Pay (1) the rent, (2) the deposit and (3) the fee.",
        "| # | Item |\n|---|---|\n| 1 | Rent |\n| 2 | Gas |",
        "**Step 1:** Pay.\n\nStep 2. Move in.",
        "1、家賃\n2、敷金",
    ],
)
def test_list_numbers_notes_and_addresses_are_no_figures(answer):
    assert unverified(answer, "Nothing here.") == []


def test_a_figure_may_be_spelled_out_in_the_claim_s_own_quote():
    source = "Give two months of notice. Revenue rose in the third quarter. There are three keys."
    assert unverified("Give 2 months of notice. Revenue rose in Q3.", source) == []
    assert unverified("Give 3 months of notice. Revenue rose in Q2.", source) == ["3", "Q2"]


def test_the_number_of_a_page_and_the_name_of_a_file_are_borne_out():
    page = Passage("", "The rent is due.", {"source": "lease2024.pdf", "page_label": "7"})
    assert unverified("See page 7 of lease2024.pdf, not page 8. It is 7.", page) == ["8", "7"]


@pytest.mark.parametrize(
    ("answer", "source", "figures"),
    [
        ("It costs $500, or $400.", "It costs ~~up to $500~~ $400.", ["$500"]),
        ("It costs $480 for 2.", "It costs $480<sup>2</sup>.", ["2"]),
        ("Rent is [1,999](https://example.com/a).", "Rent is 1950.", ["1,999"]),
        ("Rent is 1,950\u00b9 a month.", "Rent is 1950.", []),
    ],
)
def test_marks_are_told_from_figures(answer, source, figures):
    assert unverified(answer, source) == figures
