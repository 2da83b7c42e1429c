"""Puts a source's answers together, as pieces of text that know their pages or times.

`pages.py`, `speech.py` and `web.py` each do that for one task. `chunks.py` then turns pieces into
passages.
"""

from .._options import LoadOptions
from .._stages import Answer, Assembled, Media
from .pages import assemble_pages
from .speech import assemble_speech
from .web import web_pieces


def assemble(media: Media, task: str, answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return what the answers of a task hold."""
    if task == "ocr":
        return assemble_pages(media, answers, options)
    if task == "speech_to_text":
        return assemble_speech(answers, options)
    results = [result for answer in answers for result in answer.results]
    return Assembled(list(web_pieces(results)))
