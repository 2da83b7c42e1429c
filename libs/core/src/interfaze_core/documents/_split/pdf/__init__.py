"""Gets every wanted page of a PDF read, with as few requests as possible.

A local file goes through these steps, which `local.py` strings together:

1. Open it with pypdf (`document.py`), and collect its comments and links (`annotations.py`).
2. With `text_layer=True`, read the pages whose own text can be trusted (`text_layer.py`).
3. Take the pages that the cache has (`tally.py`).
4. Cut the rest into small PDFs (`document.py`), each with only the objects that its pages need
   (`trimming.py`). A page that is still too large is sent as a picture (`rendering.py`).
5. Ask again for the pages that did not come back, unless they are blank (`tally.py`).

A PDF at a URL, or one that pypdf cannot parse, cannot be cut. `ranges.py` asks for its pages by
number instead.

Step 2 uses pdfium, and has these steps for each page:

1. Put loose accents on their letters (`spelling.py`).
2. Group the characters into words and lines (`words.py`), and mark superscripts (`marks.py`).
3. List the pictures, rules and filled areas (`drawing.py`).
4. Leave the page to OCR if its text is garbled, or it shows more than its text (`trust.py`).
5. Drop text that nobody can see (`hidden_text.py`), and mark what is struck out (`marks.py`).

A `Rect` in this package is in PDF coordinates: left, bottom, right and top, in points, with y
going up. `text_layer.py` converts it to the pixels that the rest of the library uses.
"""
