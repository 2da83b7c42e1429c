"""Puts a source's answers together, as pieces of text that know their pages or times."""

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
    return Assembled(list(web_pieces([found for answer in answers for found in answer.results])))
