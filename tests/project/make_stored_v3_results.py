"""How `stored_v3/results` was made.

python -m tests.project.make_stored_v3_results <new folder>
"""

import json
import pickle
import sys
from pathlib import Path

from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from interfaze_core.documents import Extractor, Loader
from interfaze_core.testing import FakeInterfaze
from tests.project import used
from tests.project.stored import Tenancy

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    with FakeInterfaze(used.read_and_fill) as fake:
        options = {"base_url": fake.base_url, "api_key": "key", "continue_on_error": True}
        read, failed = Extractor(Tenancy, **options).extract([used.upload(), "gone.pdf"])
        loaded = list(Loader(**options).results([used.upload(), "gone.pdf"]))
    extraction = read.correct({"tenant": "Ada King"})
    state = {"extraction": extraction, "failed": failed, "loaded": loaded}
    (folder / "checkpoint.msgpack").write_bytes(JsonPlusSerializer().dumps_typed(state)[1])
    (folder / "Extraction.json").write_text(json.dumps(extraction.to_dict(), indent=1) + "\n")
    (folder / "Extraction.pickle").write_bytes(pickle.dumps(extraction, 4))
