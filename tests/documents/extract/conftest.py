from pathlib import Path

import pytest

from interfaze_core.documents import Extractor
from tests.documents.extract.invoices import PDF, Invoice, reading


@pytest.fixture
def extract(fake):
    """Extract from the lines of a Markdown file, or from the bytes of another file."""

    def extract(schema, source, **options):
        if isinstance(source, list):
            Path("document.md").write_text("\n".join(source))
            source = "document.md"
        [found] = Extractor(schema, max_retries=0, **options).extract(source)
        return found

    return extract


@pytest.fixture
def invoice(fake):
    """Extract the invoice, with the answers that `change` makes the model give."""

    def extract(change=None, schema=Invoice, source=PDF, **options):
        fake.script(reading(change))
        [found] = Extractor(schema, continue_on_error=True, **options).extract(source)
        return found

    return extract
