"""A claim's matches are the sentences and rows that say it, with their places."""

import cProfile
import pstats
import textwrap

import pytest

from interfaze_core.documents import Passage
from interfaze_core.results import OcrResult, Transcript, cite
from tests.documents.layout.scans import STORIES, prose, scan, typed

LEASE = "\n\n".join([*STORIES, "The rent is 1,950.00 a month. The deposit is 3,900.00."])
ACCOUNTS = """
                   2024      2023
    Revenue       4,210     3,950
    Net income      310       310
    Tax              95       310
"""


def quotes(answer, source):
    [claim] = cite(answer, source)
    return [match.text for match in claim.matches]


def test_a_claim_in_other_words_finds_its_sentence():
    assert quotes("Your landlord must mend a failed boiler in three days.", LEASE) == [STORIES[1]]


def test_a_claim_of_two_facts_quotes_both_and_the_best_first():
    assert quotes("Beside a deposit of 3900, you pay 1950 a month in rent.", LEASE) == [
        "The rent is 1,950.00 a month.",
        "The deposit is 3,900.00.",
    ]


@pytest.mark.parametrize(
    "answer",
    ["Yes.", "Paris is the capital of France.", "Ask me if the lease raises any question."],
)
def test_a_claim_that_no_source_shares_has_no_match(answer):
    assert quotes(answer, LEASE) == []


def test_a_wrong_figure_still_leads_to_the_right_one():
    [claim] = cite("The deposit is 4,100.", LEASE)
    assert (claim.matches[0].text, claim.unverified) == ("The deposit is 3,900.00.", ["4,100"])


def test_a_telling_figure_is_enough():
    answer = "As far as this paperwork shows, expect to hand over 3900 before moving."
    assert quotes(answer, LEASE) == ["The deposit is 3,900.00."]


def test_a_repeated_sentence_is_quoted_once():
    assert len(quotes("The deposit is 3900.", [LEASE, LEASE])) == 1


def test_a_heading_chooses_between_like_sentences():
    flats = [
        Passage("", f"# {n}\n\nThe rent is due weekly.", {"source": n}) for n in ("Oak", "Elm")
    ]
    assert cite("At Elm the rent is due weekly.", flats)[0].matches[0].source == "Elm"


def test_a_wrapped_sentence_is_quoted_whole():
    sentence = "The boiler was last serviced by the engineers of British Gas in Leeds last winter."
    mail = textwrap.fill(f"{sentence} {STORIES[2]}", 50)
    assert "\nBritish" in mail
    assert quotes("British Gas serviced the boiler.", mail) == [sentence]


@pytest.mark.parametrize(
    ("answer", "source", "quote"),
    [
        (
            "每月租金为1950元。",
            "押金为两个月。租金每月1,950元，月初支付。不得养宠物。",
            "租金每月1,950元，月初支付。",
        ),
        (
            "ペットは飼えません。",
            "家賃は毎月払います。ペットを飼うことは禁止です。",
            "ペットを飼うことは禁止です。",
        ),
        (
            "보증금은 두 달치입니다.",
            "월세는 매달 냅니다. 보증금이 두 달치 필요합니다.",
            "보증금이 두 달치 필요합니다.",
        ),
        ("ห้ามเลี้ยงสัตว์", "ค่าเช่าจ่ายทุกเดือน\nผู้เช่าห้ามเลี้ยงสัตว์ในห้อง", "ผู้เช่าห้ามเลี้ยงสัตว์ในห้อง"),
        (
            "Залог вернут жильцу.",
            "Аренда платится в мае. Залог вернут через месяц.",
            "Залог вернут через месяц.",
        ),
    ],
)
def test_other_scripts(answer, source, quote):
    assert quotes(answer, source) == [quote]


def test_a_sentence_has_a_box_for_each_of_its_lines():
    page = OcrResult(scan(prose([textwrap.wrap(STORIES[0], 60)])))
    [match] = cite("Bins go out on Monday night.", page)[0].matches
    assert match.text == STORIES[0].partition(". ")[2]
    assert [box.rect[1] for box in match.boxes] == [2024, 2048]
    assert match.boxes[0].rect[0] > match.boxes[1].rect[0] == 2000


def test_speech_has_times():
    words = [("Hello there.", 0, 2), ("The boiler", 5, 6), ("is mended on Friday.", 6, 9)]
    speech = Transcript({"chunks": [{"text": text, "timestamp": times} for text, *times in words]})
    [match] = cite("They mend the boiler on Friday.", speech)[0].matches
    assert (match.text, match.start, match.end) == ("The boiler is mended on Friday.", 5, 9)


@pytest.mark.parametrize(
    ("answer", "row", "right"),
    [
        ("Net income was 310 in 2024.", "Net income 310 310", 2190),
        ("Net income was 310 in 2023.", "Net income 310 310", 2290),
        ("In 2023, tax came to 310.", "Tax 95 310", 2290),
        ("| Item | Last year |\n|---|---|\n| Tax | 310 |", "Tax 95 310", 2290),
    ],
)
def test_the_label_chooses_the_row_and_the_header_the_cell(answer, row, right):
    [claim] = cite(answer, OcrResult(scan(typed(ACCOUNTS))))
    [match] = claim.matches
    label, cell = match.boxes
    assert (match.text, label.rect[0], cell.rect[2]) == (row, 2000, right)


def test_the_header_chooses_between_tables():
    table = "| | {} |\n|---|---|\n| Staff | 48 |".format
    pages = [Passage("", table(name), {"source": name}) for name in ("Leeds", "York", "Hull")]
    assert cite("York has 48 staff.", pages)[0].matches[0].source == "York"


def test_a_row_that_has_the_figure_needs_no_quote_for_the_words_left_over():
    report = "| | Now |\n|---|---|\n| Tax | 578.5 |\n\nThe fiscal year 2025 brings a new expense."
    assert quotes("The tax expense of fiscal 2025 was 578.5.", report) == ["Tax 578.5"]


def test_a_claim_about_two_rows_quotes_both():
    found = quotes("Revenue was 4,210 and tax 95.", OcrResult(scan(typed(ACCOUNTS))))
    assert sorted(found) == ["Revenue 4,210 3,950", "Tax 95 310"]


def test_two_words_on_another_page_are_no_further_quote():
    first, other = "The landlord mends the boiler and the roof.", "A quick repair is cheap."
    answer = "The landlord mends the boiler and the roof, as a quick repair."
    assert quotes(answer, f"{first} {other}") == [first, other]
    assert quotes(answer, [first, other]) == [first]


def test_a_day_is_enough():
    assert quotes("It was issued on the 12th of March.", "Date: 12/03/2024") == ["Date: 12/03/2024"]


def test_the_work_grows_in_line_with_the_pages():
    def calls(pages):
        sources = [f"{LEASE} Flat {n} costs {n},500.\n\n| Tax | {n} | 2024 |" for n in range(pages)]
        profile = cProfile.Profile()
        profile.runcall(cite, "In 2024 the rent was 1950 or 12%. Flat 7 costs 7500.", sources)
        return pstats.Stats(profile).total_calls

    calls(10)  # The first call fills the caches.
    assert calls(400) < 4.2 * calls(100)
