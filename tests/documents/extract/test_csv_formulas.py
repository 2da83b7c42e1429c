import csv

import pytest

from interfaze_core.documents import Extraction, write_csv
from interfaze_core.results import Evidence


def cells(text, separator):
    write_csv([Extraction(text, evidence={text: Evidence(text, "exact")})], "out.csv")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        return [cell for row in csv.reader(file, delimiter=separator) for cell in row]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(
    "before", ["a\n", "a\r", "a\r\n", "a;\n ", 'a\n"', "a\t\n;", "a\n\0", "\0"]
)
def test_no_cell_is_a_formula_whatever_the_separator(before, separator):
    for sign in "=+-@＝":
        read = cells(f"{before}{sign}1+1", separator)
        assert any(sign in cell for cell in read)
        assert not [cell for cell in read if cell.lstrip(' \t\r\n\0"').startswith(sign)]


def test_a_formula_gets_one_apostrophe_and_line_ends_stay_whole():
    assert "a\r\n\r\n'=1\nb" in cells("a\r\n\r\n=1\nb", ",")
