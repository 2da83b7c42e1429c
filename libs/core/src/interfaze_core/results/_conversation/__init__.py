"""Finds the sources that a conversation holds beside its replies, for `ground` and `cite`.

- `messages` walks the messages and an agent's state.
- `frames` reads back the text of each file that `AttachmentReader` read, and `places` its boxes.
- `naming` tells which of the other attached files an OCR result or a transcript came from.
"""
