from pathlib import Path

import pytest

from interfaze_core.documents import Extractor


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
