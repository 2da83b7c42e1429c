"""A run does not send what is bound to fail."""

import io
import zipfile

from interfaze_core import BadRequestError
from interfaze_core.documents import Loader
from interfaze_core.testing import FakeError
from tests.documents.service import Echo, bytes_in
from tests.support.samples import PNG


def test_equal_files_that_are_refused_make_one_request(fake, scans):
    fake.script(Echo())
    paths = scans(*["bad"] * 9)
    results = list(Loader(continue_on_error=True).results(paths))
    assert [result.error.source for result in results] == paths
    assert all(isinstance(result.error.__cause__, BadRequestError) for result in results)
    assert len(fake.requests) == 1


def test_an_archive_is_not_sent_whole_into_an_outage(fake):
    file, echo = io.BytesIO(), Echo()
    with zipfile.ZipFile(file, "w") as archive:
        for number in range(40):
            archive.writestr(f"{number}.png", PNG + b"#member %d" % number)
    fake.script(lambda request: FakeError(503) if b"member" in bytes_in(request) else echo(request))

    loader = Loader(continue_on_error=True, max_retries=0, max_concurrency=1)
    failed, loaded = loader.results([file.getvalue(), PNG + b"#next"])

    assert failed.error.is_retryable
    assert [passage.text for passage in loaded.passages] == ["next"]
    assert len(fake.requests) == 11 + 1
