"""Web pages and books, as Markdown."""

import pytest

from interfaze_core.documents import Loader
from interfaze_core.documents._convert import html
from tests.documents.convert.files import by_source, result_of, seconds_to_load, texts
from tests.documents.office import epub_of

pytestmark = pytest.mark.usefixtures("fake")


def test_html_becomes_markdown_and_nothing_is_fetched(fake, write):
    page = f"""<title>Flats</title><style>p {{}}</style><script>alert(1)</script>
    <h1>To_let</h1><p>40 m<sup>2</sup> <img src="{fake.base_url}/a.png" alt="plan">
    <table><tr><td>Floor<td>Flat<tr><td rowspan=2>4<td>A|B<tr><td>C<td>new</table>"""
    [passage] = Loader().passages(write("a.html", page.encode()))
    assert passage.text == (
        "# To_let\n\n40 m<sup>2</sup> plan\n\n"
        "| Floor | Flat |  |\n| --- | --- | --- |\n| 4 | A\\|B |\n|  | C | new |"
    )
    assert (passage.metadata["title"], fake.requests) == ("Flats", [])


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("<meta charset=koi8-r>", "koi8_r", "Да"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "gbk", "镕基"),
        ("<meta charset='iso-8859-1'>", "cp1252", "5 € café"),
        ("<meta charset=windows-1252>", "utf-8", "café"),
        ("<meta charset=utf-8>", "cp1251", "Арендатор обязуется вносить плату до пятого числа."),
        ("<meta charset=nonsense>", "utf-16", "café"),
    ],
)
def test_html_is_read_in_its_charset(write, declared, encoding, text):
    assert texts(write("a.htm", f"{declared}<p>{text}".encode(encoding))) == [text]


def test_deeply_nested_html_keeps_its_text(write):
    assert texts(write("a.html", b"<div>" * 3000 + b"Deep" + b"</div>" * 3000 + b"End")) == [
        "Deep\nEnd"
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<header>1</header><main>2</main><address>3</address>", "1\n\n2\n\n3"),
        ("<input value=Ann><input type=hidden value=x><input type=checkbox checked>Paid", None),
        ("<select><option>A<option selected>B</select>", "B"),
        (
            "<table><caption>Rents</caption><col><tr><th>a<th>b<tr><td>1<td>2</table>",
            "Rents\n\n| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
    ],
)
def test_html_keeps_words_apart_and_forms_filled(write, markup, text):
    assert texts(write("a.html", markup.encode())) == [text or "Ann [x] Paid"]


def test_html_with_too_many_tags_is_read_without_a_tree(write, monkeypatch):
    monkeypatch.setattr(html, "_MOST_TAGS", 5)
    page = "<style>p{}</style><p>A <b>b</b>ill &amp;<table><tr><td>1<td><td>2<tr><td><td>3</table>"
    result = result_of(write("a.html", page.encode()))
    assert result.passages[0].text == "A bill &\n1\t\t2\n\t3"
    assert "plain text" in result.warnings[0]


def test_a_book_is_read_in_the_order_of_its_spine():
    book = epub_of({"a": "<p>Last</p>", "b": "<h1>Début</h1>"}, order="ba")
    assert [(p.metadata["page_label"], p.text) for p in Loader().passages(book)] == [
        ("1", "# Début"),
        ("2", "Last"),
    ]
    result = result_of(epub_of({"a": "Only"}, order="ab"))
    assert (len(result.passages), "does not hold it" in str(result.error)) == (1, True)


@pytest.mark.parametrize("has_tree", [True, False])
@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<span style="display:none">000</span>950', "950"),
        ('<span style="DISPLAY: None !important">000</span>950', "950"),
        ("<span hidden>000</span>950", "950"),
        ('<style>.key { display: none }</style><b class="a key">000</b>950', "950"),
        ('<span style="visibility:hidden">000<span style="visibility:visible">950', "950"),
        ('<span style="font-size:0">000<span style="font-size:9px">950', "950"),
        ('<span style="opacity:0">000</span>950', "950"),
        ('<span style="color:#fff">000</span>950', "950"),
        ('<div style="max-height:0;overflow:hidden">000</div>950', "950"),
        ('<div style="position:absolute;left:-9999px">000</div>950', "950"),
        ('<div style="background:navy"><span style="color:white">950', "950"),
        ('<link rel=stylesheet href="a.css"><span style="color:white">950', "950"),
        ("<style>@media print { p { display: none } }</style><p>950", "950"),
        ("<style>.a { display: none } div .a { display: block }</style><div><p class=a>950", "950"),
        ('$480<span style="vertical-align:super">2</span>', "$480<sup>2</sup>"),
        ('<span style="text-decoration:line-through">500</span> 480', "~~500~~ 480"),
        ('$480<span style="vertical-align:top;font-size:60%">2</span>', "$480<sup>2</sup>"),
        ("<strike>500</strike> 480", "~~500~~ 480"),
    ],
)
def test_the_text_is_what_a_browser_shows(write, monkeypatch, has_tree, markup, text):
    if not has_tree:
        monkeypatch.setattr(html, "_MOST_TAGS", -1)
    assert by_source(result_of(write("a.html", markup.encode()))) == {"a.html": text}


def test_a_list_is_numbered_as_a_browser_numbers_it(write):
    page = b'<ol type="i" start="3"><li>Sign<li value="9">Pay<li>Move</ol>'
    assert texts(write("a.html", page)) == ["iii. Sign\nix. Pay\nx. Move"]


@pytest.mark.parametrize(
    ("start", "item", "count"),
    [("<ol>", "<li>Sign</li>", 1600), ("<table>", "<tbody><tr><td>1<td>2</tr></tbody>", 500)],
)
def test_time_grows_in_step_with_a_list_or_a_table(write, start, item, count):
    def seconds(count):
        name = write("a.html", (start + item * count).encode())
        return min(seconds_to_load(name) for _ in range(2))

    assert seconds(8 * count) < 24 * seconds(count)
