"""DOCX files, which the service reads."""

import io
import random
import zipfile

import pytest
from PIL import Image

from interfaze_core.documents import LoadWarning
from tests.documents.convert.files import (
    texts,
)
from tests.documents.office import (
    zip_of,
)
from tests.documents.service import bytes_in

pytestmark = pytest.mark.usefixtures("fake")


@pytest.mark.parametrize(("limit", "said"), [(1_500_000, "made smaller"), (9000, "1 of its pict")])
def test_a_word_file_over_the_limit_is_made_to_fit(fake, limit, said):
    noise = Image.frombytes("L", (4000, 500), random.Random(0).randbytes(2_000_000))
    noise.save(photo := io.BytesIO(), "PNG")
    parts = {"word/document.xml": "<text/>", "word/media/a.png": photo.getvalue()}
    with pytest.warns(LoadWarning, match=said):
        texts(zip_of(parts), max_file_bytes=limit)
    with zipfile.ZipFile(io.BytesIO(bytes_in(fake.requests[0]))) as sent:
        assert sent.read("word/document.xml") == b"<text/>"
        Image.open(io.BytesIO(sent.read("word/media/a.png"))).load()
