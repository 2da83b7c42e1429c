"""Whether sentences and references come in their order, and whether all words are there."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from .readers import Pages, loaded, own_words
from .tables import letters

_LETTERS = 12
_PAGES_FOR_OCR = 8


def breaks_in(section: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Yield the letters before and after each line break that is inside a sentence."""
    for above, below in pairwise(section["lines"]):
        before, after = above["text"], below["text"]
        top, bottom = (above["words"][-1]["bounds"][at]["y"] for at in ("top_left", "bottom_right"))
        step = below["words"][0]["bounds"]["top_left"]["y"] - top
        is_open = len(above["words"]) >= 5 and re.search(r"[^\W\d]-?$|,$", before)
        if is_open and after[0].islower() and 0.5 < step / max(1, bottom - top) < 2.5:
            yield letters(before)[-_LETTERS:], letters(after)[:_LETTERS]


def together(pdfs: list[Path], read: dict[Path, Pages]) -> str:
    kept = []
    for pdf in pdfs:
        for section in own_words(pdf)["sections"]:
            text = letters(read[pdf].get(section["page"], ""))
            kept += [end + start in text for end, start in breaks_in(section)]
    return _share(kept)


def together_after_ocr(pdfs: list[Path], cache: Path) -> tuple[str, str]:
    """Return the share in the loader's pages, and that in OCR's own order."""
    ours, theirs = [], []
    for pdf in pdfs:
        result = real_ocr(pdf, cache)
        pages = {section["page"]: section for section in result["sections"]}
        read = loaded(pdf, lambda _, result=result: result, pages=f"1-{max(pages)}")
        for section in own_words(pdf)["sections"]:
            own = letters(pages.get(section["page"], {}).get("text", ""))
            text = letters(read.get(section["page"], ""))
            for end, start in breaks_in(section):
                if end in own and start in own:
                    ours.append(end + start in text)
                    theirs.append(end + start in own)
    return _share(ours), _share(theirs)


def real_ocr(pdf: Path, cache: Path) -> dict[str, Any]:
    kept = cache / f"{pdf.stem}.json"
    if not kept.exists():
        from engines.ocr import Ocr

        cache.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(Ocr().read(pdf.read_bytes(), range(1, _PAGES_FOR_OCR + 1))))
    return json.loads(kept.read_text())


def references(pdfs: list[Path], read: dict[Path, Pages]) -> str:
    wrong = []
    for pdf in pdfs:
        for section in own_words(pdf)["sections"]:
            marks = re.findall(r"(?m)^\[(\d+)\] (\w)", section["text"])
            if len(marks) >= 5:
                text = re.sub(r"[\\|*\s]", "", read[pdf].get(section["page"], ""))
                marks.sort(key=lambda mark: int(mark[0]))
                places = [text.rfind(f"[{number}]{letter}") for number, letter in marks]
                wrong.append(-1 in places or places != sorted(places))
    return f"{sum(wrong)} of {len(wrong)}"


def changed(pdfs: list[Path], read: dict[Path, Pages]) -> str:
    wrong = [
        Counter(letters(section["text"])) != _printed(read[pdf].get(section["page"], ""))
        for pdf in pdfs
        for section in own_words(pdf)["sections"]
    ]
    return f"{sum(wrong)} of {len(wrong)}"


def _printed(text: str) -> Counter[str]:
    """A page's comments and link addresses follow its text, and are not among its words."""
    return Counter(letters(re.split(r"\n\n## (?:Comments|Links)\n\n- ", text)[0]))


def _share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes):,}"
