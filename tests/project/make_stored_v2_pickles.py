"""How the folders, `classes.txt` and `extraction_checkpoint.sqlite` in `stored_v2` were made.

It needs the code of release 0.2, on Python 3.11:

PYTHONPATH=<that code's three src folders> python -m tests.project.make_stored_v2_pickles <folder>
"""

import pickle
import sqlite3
import sys
from contextlib import chdir, closing
from pathlib import Path
from typing import Any, TypedDict
from unittest.mock import patch

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

from interfaze_core.documents import Extractor
from interfaze_core.testing import FakeInterfaze
from tests.project import used
from tests.project.stored import PORT, Tenancy

THREAD = {"configurable": {"thread_id": "1"}}


class State(TypedDict):
    extraction: Any


def graph_for(node, saver):
    return StateGraph(State).add_node("read", node).add_edge(START, "read").compile(saver)


def extraction_by_path(fake, settings):
    """An extraction keeps its file's absolute path. This one stays relative, to open anywhere."""
    fake.script(used.read_and_fill)
    with chdir(used.LEASE.parent), patch.object(Path, "absolute", lambda path: path):
        return next(Extractor(Tenancy, **settings).extract(used.LEASE.name))


def checkpoint(extraction, file):
    with closing(sqlite3.connect(file, check_same_thread=False)) as connection:
        saver = SqliteSaver(connection)
        graph_for(lambda state: {"extraction": extraction}, saver).invoke({}, THREAD)
        connection.execute("PRAGMA journal_mode=DELETE")


def main(folder):
    with FakeInterfaze(port=PORT) as fake:
        settings = used.settings_for(fake)
        made = {make.__name__: make(fake, settings) for make in used.FOLDERS}
        made["outcomes"]["Extraction_by_path"] = extraction_by_path(fake, settings)
    for name, values in made.items():
        (folder / name).mkdir()
        for stem, value in values.items():
            (folder / name / f"{stem}.pickle").write_bytes(pickle.dumps(value, 4))
    (folder / "classes.txt").write_text("".join(f"{path}\n" for path in used.public_classes()))
    checkpoint(made["outcomes"]["Extraction"], folder / "extraction_checkpoint.sqlite")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
