"""How the folders of pickles and `classes.txt` in `stored_v3` were made.

It needs the code of release 0.3, on Python 3.11:

PYTHONPATH=<that code's three src folders> python -m tests.project.make_stored_v3_pickles <folder>
"""

import pickle
import sys
from pathlib import Path

from interfaze_core.testing import FakeInterfaze
from langchain_interfaze import InterfazeExtractor
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware
from tests.project import make_stored_v2_pickles, used
from tests.project.stored import PORT, Tenancy


def main(folder):
    make_stored_v2_pickles.main(folder)
    (folder / "extraction_checkpoint.sqlite").unlink()  # `results/` has that of 0.3.
    with FakeInterfaze(port=PORT) as fake:
        settings = used.settings_for(fake)
    workers = [InterfazeExtractor(Tenancy, **settings), InterfazeAttachmentMiddleware(**settings)]
    for worker in workers:
        file = folder / "workers" / f"{type(worker).__name__}.pickle"
        file.write_bytes(pickle.dumps(worker, 4))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
