"""`Extraction.to_html`: one HTML page with the fields beside the document. Nothing is sent.

| File | Job |
| --- | --- |
| `reopening.py` | Gives a stored extraction its document back |
| `page.py` | The page's frame, with `review.css` and `review.js` inlined |
| `fields.py` | The list of fields |
| `sheets.py` | The document: a sheet for each of its pages, and each match's place on them |
| `sheet.py` | One sheet, as a picture, as OCR's lines or as plain text |
| `markup.py` | Escapes the user's text |
"""
