"""Sources and caches on S3: s3fs, against moto on loopback."""

import random
import socket
import threading
import uuid
from urllib.parse import unquote

import pytest
import s3fs
from fsspec.implementations.dirfs import DirFileSystem
from moto.server import create_backend_app
from pydantic import BaseModel
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from interfaze_core import InvalidInputError
from interfaze_core.documents import Extractor, Loader, LoadWarning
from tests.documents.filling import Filling
from tests.documents.office import zip_of
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.documents.service import Echo
from tests.documents.split.test_pictures import tiff
from tests.support.samples import PNG
from tests.support.sounds import recording


class Bucket:
    """moto's S3, behind a record of requests and a rule for which of them fail."""

    def __init__(self):
        self.name = f"b{uuid.uuid4().hex}"
        self.requests = []
        self.refuse = lambda request: None
        self._moto = create_backend_app("s3")

    def __call__(self, environ, start_response):
        request = Request(environ)
        self.requests.append(request)
        return (self.refuse(request) or self._moto)(environ, start_response)

    def key_of(self, request):
        key = unquote(request.path).removeprefix(f"/{self.name}").lstrip("/")
        return key or request.args.get("prefix", "")

    def put(self, key, data):
        """Write as another program would, past the file system that the loader has."""
        login = {"Authorization": "made-up"}
        response = self._moto.test_client().put(f"/{self.name}/{key}", data=data, headers=login)
        assert response.status_code == 200
        return f"{self.name}/{key}"

    def downloads(self):
        return [self.key_of(r) for r in self.requests if r.method == "GET" and not r.args]


def denied():
    return Response("<Error><Code>AccessDenied</Code><Message>Denied</Message></Error>", 403)


def hang_up(environ, start_response):
    environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
    raise ConnectionError


@pytest.fixture
def bucket(fake, monkeypatch, tmp_path):
    bucket = Bucket()
    server = make_server("127.0.0.1", 0, bucket, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=[0.01])
    thread.start()
    settings = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{server.port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{server.port}",
        "AWS_ACCESS_KEY_ID": "made-up",
        "AWS_SECRET_ACCESS_KEY": "made-up",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "none"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "none"),
        "AWS_MAX_ATTEMPTS": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    for name in ("AWS_PROFILE", "AWS_DEFAULT_PROFILE", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    s3fs.S3FileSystem.clear_instance_cache()
    bucket.fs = s3fs.S3FileSystem()
    bucket.put("", b"")
    fake.script(PdfReading(otherwise=Echo()))
    yield bucket
    s3fs.S3FileSystem.clear_instance_cache()
    server.shutdown()
    thread.join()


def picture(text):
    return PNG + f"#{text}".encode()


def texts(sources, fs=None, **options):
    return [passage.text for passage in Loader(**options).passages(sources, fs=fs)]


def test_a_cache_needs_rights_to_its_prefix_only(fake, bucket):
    bucket.refuse = lambda r: None if bucket.key_of(r).startswith("team/cache/") else denied()
    data, cache = pdf_with(pages := numbered(6)), f"s3://{bucket.name}/team/cache"
    for chosen, expected in [("1-2", pages[:2]), ("3-6", pages[2:]), ("2-5", pages[1:5])]:
        assert texts(data, cache_dir=cache, pages=chosen) == expected
    assert len(fake.requests) == 2
    assert not any(map(bucket.refuse, bucket.requests))


def test_a_cache_needs_no_right_to_list(fake, bucket):
    """S3 then answers 403 for a key that does not exist."""
    written = set()

    def refuse(request):
        if request.method == "PUT":
            written.add(request.path)
        return None if request.path in written else denied()

    bucket.refuse = refuse
    data = pdf_with(pages := numbered(4))
    for _ in range(2):
        assert texts(data, cache_dir=f"s3://{bucket.name}/cache", pages_per_request=2) == pages
    assert len(fake.requests) == 2


def test_a_cache_makes_no_bucket(bucket):
    with pytest.warns(LoadWarning, match="could not be cached.*bucket does not exist"):
        assert texts(picture("a"), cache_dir=f"s3://{bucket.name}-typo/cache") == ["a"]
    assert not bucket.fs.exists(f"{bucket.name}-typo")


def test_a_cache_that_may_only_be_written_is_a_warning(bucket):
    bucket.refuse = lambda request: None if request.method == "PUT" else denied()
    with pytest.warns(LoadWarning, match="cache could not be read.*(Denied|Forbidden)"):
        assert texts(picture("a"), cache_dir=f"s3://{bucket.name}/cache") == ["a"]


def test_a_cache_with_no_login_is_refused_before_any_request(fake, bucket, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(InvalidInputError, match=r"cache_dir.*credentials"):
        texts(picture("a"), cache_dir=f"s3://{bucket.name}/cache")
    assert fake.requests == []


async def test_each_file_is_downloaded_once(fake, bucket, load):
    fake.script()
    files = {
        "in/a.pdf": pdf_with(numbered(6), noise=500_000),
        "in/b.png": PNG,
        "in/c.tif": tiff(1, 2),
        "in/d.wav": recording(3),
        "in/e.zip": zip_of({"a.txt": b"Rent"}),
        "in/f.txt": b"Rent",
    }
    for key, data in files.items():
        bucket.put(key, data)
    found = await load(f"s3://{bucket.name}/in", fs=bucket.fs, pages_per_request=2, text_layer=True)
    assert len({metadata["source"] for _, metadata in found}) == len(files)
    assert sorted(bucket.downloads()) == list(files)


def test_an_extraction_downloads_its_file_once(fake, bucket):
    class Lease(BaseModel):
        rent: str | None = None

    fake.script(PdfReading(otherwise=Filling()))
    path = bucket.put("a.pdf", pdf_with(["rent: 950"]))
    [extraction] = Extractor(Lease).extract(path, fs=bucket.fs)
    assert (extraction.error, bucket.downloads()) == (None, ["a.pdf"])


def test_a_file_that_is_skipped_is_not_downloaded_whole(bucket):
    bucket.put("in/weights.bin", random.Random(0).randbytes(8 * 2**20))
    fs, loader = s3fs.S3FileSystem(default_block_size=2**20), Loader()
    assert list(loader.passages(f"{bucket.name}/in", fs=fs)) == []
    assert (len(loader.skipped), len(bucket.downloads())) == (1, 1)


def test_a_store_is_listed_folder_by_folder(bucket):
    for key in ("in/", "in/a/", "in/a/1.png", "in/a/2.png", "in/a/3.png", "in/b/4.png"):
        bucket.put(key, picture(key) if key.endswith("png") else b"")
    passages = Loader(max_concurrency=1).passages(f"s3://{bucket.name}/in/", fs=bucket.fs)
    assert next(passages).text == "in/a/1.png"
    assert "in/b/" not in map(bucket.key_of, bucket.requests)
    assert [passage.text for passage in passages] == ["in/a/2.png", "in/a/3.png", "in/b/4.png"]
    assert all(r.args.get("delimiter") == "/" for r in bucket.requests if "prefix" in r.args)


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_load_sees_what_is_there_now(bucket, wrapped):
    fs = DirFileSystem(bucket.name, bucket.fs) if wrapped else bucket.fs
    folder = "in" if wrapped else f"{bucket.name}/in"
    bucket.put("in/a.png", picture("a"))
    assert texts(folder, fs) == ["a"]
    for source, key, text, expected in [
        (f"{folder}/b.png", "in/b.png", "b", ["b"]),
        (folder, "in/c.png", "c", ["a", "b", "c"]),
        (f"{folder}/a.png", "in/a.png", "a, but longer", ["a, but longer"]),
        (f"{folder}/new", "in/new/d.png", "d", ["d"]),
    ]:
        fs.ls(folder)
        bucket.put(key, picture(text))
        assert texts(source, fs) == expected


@pytest.mark.parametrize(
    ("failure", "is_retryable"),
    [
        (denied(), False),
        (Response("<Error><Code>SlowDown</Code><Message>Slow</Message></Error>", 503), True),
        (hang_up, True),
    ],
    ids=["denied", "busy", "broken"],
)
@pytest.mark.parametrize("key", ["in/b/", "in/b/2.png"])
async def test_a_store_s_error_is_one_failure(bucket, key, failure, is_retryable):
    for name in ("in/a/1.png", "in/b/2.png", "in/c/3.png"):
        bucket.put(name, picture(name))
    bucket.refuse = lambda r: failure if r.method == "GET" and bucket.key_of(r) == key else None
    loader = Loader(continue_on_error=True)
    found = [p.text async for p in loader.apassages(f"{bucket.name}/in", fs=bucket.fs)]
    assert found == ["in/a/1.png", "in/c/3.png"]
    [(name, error)] = loader.failures.items()
    assert (name, error.is_retryable) == (f"{bucket.name}/{key.rstrip('/')}", is_retryable)


def test_a_store_with_no_login_is_one_failure(bucket, monkeypatch):
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    loader = Loader(continue_on_error=True, show_progress=True)
    found = loader.passages([f"{bucket.name}/in", picture("a")], fs=bucket.fs)
    assert [passage.text for passage in found] == ["a"]
    assert "credentials" in str(*loader.failures.values())


async def test_a_file_system_that_only_works_in_a_loop_is_refused_with_the_reason(bucket):
    fs = s3fs.S3FileSystem(asynchronous=True, skip_instance_cache=True)
    with pytest.raises(InvalidInputError, match="asynchronous=True"):
        [result async for result in Loader().aresults("files", fs=fs)]
