"""OCR results for the tests of `ground`."""

from interfaze_core.results import OcrResult


def scan(*pages):
    """Return an OCR result in which a character is 10 pixels wide and a row 30 high."""

    def line(text, row):
        words, left = [], 0
        for word in text.split(" "):
            right = left + 10 * len(word)
            corners = {"x": left, "y": 30 * row}, {"x": right, "y": 30 * row + 20}
            bounds = {"top_left": corners[0], "bottom_right": corners[1]}
            words += [{"text": word, "confidence": 0.9, "bounds": bounds}] if word else []
            left = right + 10
        return {"words": words}

    sections = [
        {"page": number, "lines": [line(text, row) for row, text in enumerate(page.splitlines())]}
        for number, page in enumerate(pages, 1)
    ]
    return OcrResult({"sections": sections})


def row_of(evidence):
    return evidence.match.box.rect[1] // 30


def unverified(evidence):
    return {path: found.status for path, found in evidence.items() if not found.verified}
