import re
from pathlib import Path

import pytest
from llama_index.readers.interfaze import InterfazeReader

from engines.voice import speak
from langchain_interfaze import InterfazeLoader

# Common words, each of which can be written in only one way.
SENTENCES = [
    "The children are playing in the garden.",
    "Please close the window before you leave.",
    "My brother works at the hospital.",
    "We will have dinner together on Friday.",
    "The train was late again this morning.",
    "She found her keys under the table.",
]
# About eight seconds, once compressed.
LIMIT = 34_000


def langchain(file, **options):
    return [(d.page_content, d.metadata) for d in InterfazeLoader(file, **options).load()]


def llamaindex(file, **options):
    return [(d.text, d.metadata) for d in InterfazeReader(**options).load_data(file)]


def words(texts):
    return re.findall(r"\w+", " ".join(texts).lower())


@pytest.fixture(scope="module")
def recording():
    return speak(SENTENCES)


@pytest.mark.parametrize("load", [langchain, llamaindex])
def test_a_recording_that_is_cut_in_three_keeps_its_words_and_times(real, recording, load):
    Path("call.wav").write_bytes(recording)
    [(uncut, uncut_place)] = load("call.wav")
    assert len(real.requests) == 1
    assert words([uncut]) == words(SENTENCES)

    texts, places = zip(*load("call.wav", max_file_bytes=LIMIT), strict=True)
    assert len(real.requests) == 1 + 3
    assert words(texts) == words([uncut])
    assert places[-1]["end_seconds"] == pytest.approx(uncut_place["end_seconds"], abs=0.5)
