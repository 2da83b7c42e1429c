import pytest

from interfaze_core.documents import Loader
from tests.documents.service import pdf_of, ran
from tests.support.samples import PNG


@pytest.fixture
def passages(fake, write):
    """Load a file for which the service gives some OCR result."""

    def passages(result, **options):
        total = result.get("total_pages")
        name = write("file.pdf", pdf_of(total)) if total else write("scan.png", PNG)
        fake.script(lambda request: ran("ocr", result))
        return list(Loader(max_retries=0, **options).passages(name))

    return passages


@pytest.fixture
def read(passages):
    return lambda result: [passage.text for passage in passages(result)]
