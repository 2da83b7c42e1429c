"""Media: from a URL, data URI, base64, bytes or path to a content part.

`attachment.resolve` takes the steps: `source.py` finds the content, `detect.py` tells its type, and
`convert.py` brings it into a form that a server reads, with `pictures.py` or `sound.py`. `text.py`
brings a text file to UTF-8. The loaders use the same modules.
"""
