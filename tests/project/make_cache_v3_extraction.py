"""How `tests/documents/cache_v3/extraction` was made. It needs the code of release 0.3:

PYTHONPATH=<its three src folders> python -m tests.project.make_cache_v3_extraction <folder>
"""

import json
import re
import sys

from interfaze_core.documents import Extractor
from interfaze_core.testing import FakeInterfaze, FakeReply
from tests.project.used import upload

ROWS = [{"item": f"Part {number}", "price": 100 + 7 * number} for number in range(40)]
TEXT = "Item,Price\n" + "".join("{item},{price}\n".format(**row) for row in ROWS)
# Not a model, whose schema, and so the cache's key, may change with Pydantic's version.
ROW = {"type": "object", "properties": {"item": {"type": "string"}, "price": {"type": "integer"}}}
SCHEMA = {"type": "object", "properties": {"rows": {"type": "array", "items": ROW}}}


def extract(fake, cache):
    extractor = Extractor(SCHEMA, base_url=fake.base_url, cache_dir=cache)
    return next(extractor.extract(upload(TEXT.encode(), "parts.csv")))


def cut_after_30_rows(request):
    found = re.findall(r"(Part \d+)\W+(\d+)", request.text)
    rows = [{"item": item, "price": int(price)} for item, price in found]
    answer = json.dumps({"rows": rows[:30]})
    return FakeReply(answer[:-2], finish_reason="length") if len(rows) > 30 else answer


if __name__ == "__main__":
    with FakeInterfaze(cut_after_30_rows) as fake:
        assert extract(fake, sys.argv[1]).data == {"rows": ROWS}
