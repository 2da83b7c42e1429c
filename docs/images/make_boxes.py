"""Makes boxes.png: a drawn receipt, with results written from where its parts were put."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from interfaze_core.results import Detections, OcrResult

LINES = ["RENT RECEIPT", "Flat 4B, March", "Rent 950.00", "Heating 62.40", "TOTAL 1,012.40"]
STAMP = (270, 190, 380, 300)

scan = Image.new("RGB", (420, 330), "#f6f2e8")
pen, font = ImageDraw.Draw(scan), ImageFont.load_default(24)


def _bounds(left, top, right, bottom):
    return {
        "top_left": {"x": left - 3, "y": top - 4},
        "bottom_right": {"x": right + 3, "y": bottom + 4},
    }


def _line(text, top):
    pen.text((36, top), text, "#222", font)
    words = []
    for word in text.split():
        left = 36 + pen.textlength(text[: text.index(word)], font)
        words.append({"text": word, "bounds": _bounds(*pen.textbbox((left, top), word, font))})
    return {"text": text, "words": words, "bounds": _bounds(*pen.textbbox((36, top), text, font))}


lines = [_line(text, 36 + 56 * row) for row, text in enumerate(LINES)]
pen.ellipse(STAMP, outline="#2a7a4b", width=5)
pen.text((325, 245), "PAID", "#2a7a4b", font, anchor="mm")

ocr = OcrResult({"sections": [{"lines": lines}], "width": scan.width, "height": scan.height})
stamp = Detections({"detected_objects": [{"label": "stamp", "bounds": _bounds(*STAMP)}]})

both = Image.new("RGB", (2 * scan.width + 20, scan.height), "white")
both.paste(ocr.draw(scan, highlight=ocr.find("1,012.40")))
both.paste(stamp.draw(scan), (scan.width + 20, 0))
both.save(Path(__file__).with_name("boxes.png"), optimize=True)
