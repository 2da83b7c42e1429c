"""Rows and columns are found from word boxes, on pages that are tilted, curled or shuffled."""

import pytest

from tests.documents.layout.scans import (
    COLUMNS,
    ITEMS,
    ROWS,
    STORIES,
    hosted,
    lines_in,
    plain,
    prose,
    scan,
    shuffled,
    table,
)
from tests.documents.service import ocr


@pytest.fixture
def read(read):
    return lambda result: ["\n".join(plain(page)) for page in read(result)]


@pytest.mark.parametrize("degrees", [0, 3, -8, 30, 90, 180, 272])
@pytest.mark.parametrize("style", [{}, {"words": False}, {"curl": 15}], ids=str)
def test_a_price_stands_on_the_row_of_its_item(read, degrees, style):
    assert read(scan(shuffled(table(ITEMS)), degrees, **style)) == ["\n".join(ROWS)]


@pytest.mark.parametrize("degrees", [4, -4, 90, 270])
def test_tilt_is_found_from_upright_boxes(read, degrees):
    assert read(scan(shuffled(table(ITEMS)), degrees, upright=True)) == ["\n".join(ROWS)]


def test_a_price_that_ocr_put_on_the_wrong_line_is_moved(read):
    lines = lines_in(scan(table(ITEMS), 3))
    item, price = lines[0], lines.pop(3)
    item.update(text=f"{item['text']} {price['text']}", words=item["words"] + price["words"])
    assert read(hosted(lines)) == ["\n".join(ROWS)]


@pytest.mark.parametrize(
    "rows",
    [
        [(f"Repair of the roof at {n}", f"Paid by bank transfer {n}", "") for n in "ABCDE"],
        [
            (f"we paid for the repair of roof {n}", f"and it was done by firm {n}", "12.50")
            for n in "AB"
        ],
        [(f"The full cost of the repair of roof {n}", "", f"{n}2.50 EUR") for n in "12345"],
    ],
)
def test_a_table_of_phrases_is_read_in_rows(read, rows):
    cells = [cell for cell in table(rows, (0, 400, 800)) if cell[0]]
    expected = "\n".join(" ".join(filter(None, row)) for row in rows)
    assert read(scan(shuffled(cells), 2)) == [expected]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(("degrees", "stagger"), [(0, 0), (4, 0), (-3, 12), (90, 7)])
def test_columns_of_prose_are_read_one_after_the_other(read, count, degrees, stagger):
    heading = "Terms of the lease of flat 4B " * (count - 1) + "in the old mill by the river"
    cells = [(heading, 100, 0), *prose(COLUMNS[:count], 40, stagger), *table(ITEMS, top=220)]
    expected = [heading, *STORIES[:count], *ROWS]
    assert read(scan(shuffled(cells), degrees)) == ["\n".join(expected)]


def test_columns_whose_paragraphs_start_level_by_chance_are_no_table(read):
    def column(word, lengths):
        lines = []
        for length in lengths:
            lines += [f"The {word} side begins here", *[f"and the {word} goes on"] * (length - 2)]
            lines.append(f"until the {word} ends.")
        return lines

    [text] = read(scan(prose([column("left", [2] * 12), column("right", [4, 4, 4, 5, 7])])))
    assert text.rindex("left") < text.index("right")


def test_lines_that_ocr_ran_across_a_gutter_are_parted(read):
    left, right = COLUMNS[0][:4], COLUMNS[1][:4]
    rows = [(one.ljust(39) + other,) for one, other in zip(left, right, strict=True)]
    assert read(scan(table(rows, [0]), 2)) == [f"{' '.join(left)}\n{' '.join(right)}"]


def test_a_header_and_a_footer_stay_outside_the_columns(read):
    margins = table([("Lease", "Draft")], top=0) + table([("Signed by both", "Copy")], top=400)
    expected = ["Lease Draft", *STORIES[:2], "Signed by both Copy"]
    assert read(scan(margins + prose(COLUMNS[:2], 100))) == ["\n".join(expected)]


def test_what_has_no_box_is_kept(read):
    lines = lines_in(scan(table(ITEMS)[::-1], 3))
    del lines[1]["words"][1]["bounds"]
    lines[3]["words"] = [{"text": word["text"]} for word in lines[3]["words"]]
    lines = [{"text": "Shop"}, *lines[:2], {"text": "on offer"}, *lines[2:]]
    text = "\n".join([*(line["text"] for line in lines), "Thank you"])
    expected = ["Shop", *ROWS, "on offer", "Thank you"]
    assert read(ocr({"text": text, "lines": lines})) == ["\n".join(expected)]


@pytest.mark.parametrize("size", [0, 1e-300, 20, 1e300])
def test_boxes_that_say_nothing_leave_the_text_alone(read, size):
    box = {"top_left": {"x": 0, "y": 0}, "bottom_right": {"x": size * 9, "y": size}}
    assert read(hosted([{"text": row, "bounds": box} for row in ROWS])) == ["\n".join(ROWS)]


def test_a_tick_box_stays_beside_its_label(read):
    cells = [("Pets allowed", 25, 0), ("Smoking allowed", 25, 24), ("[x]", 10, 1), ("yes", 300, 0)]
    assert read(scan(cells, 2)) == ["[x] Pets allowed yes\nSmoking allowed"]


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_hebrew_rows_run_from_the_right(read, degrees):
    rows = [("שכר דירה חודשי", "950"), ("חשבון מים וחשמל", "120"), ("סך הכל", "1070")]
    result = scan(shuffled(table(rows)), degrees, mirrored=True)
    assert read(result) == ["\n".join(map(" ".join, rows))]


def test_chinese_gains_no_spaces(read):
    rows = [("每 月 房 租", "950"), ("水 电 费", "120")]
    lines = lines_in(scan(table(rows)[::-1], 3))
    lines = [line | {"text": line["text"].replace(" ", "")} for line in lines]
    assert read(hosted(lines)) == ["每月房租 950\n水电费 120"]


@pytest.mark.parametrize(
    ("story", "mirrored"),
    [("租客应当保持花园整洁未经房东同意不得砍伐", False), ("השוכר ישמור על הגינה נקייה", True)],
    ids=["chinese", "hebrew"],
)
def test_columns_of_other_scripts_are_not_woven(read, story, mirrored):
    columns = [[story[:-1] + letter for letter in part] for part in (story[:4], story[6:10])]
    result = scan(shuffled(prose(columns)), 3, mirrored=mirrored)
    assert read(result) == ["\n".join((" " * mirrored).join(column) for column in columns)]
