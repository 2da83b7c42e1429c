"""Ctrl-C while a native library works in one of a run's threads."""

import signal
import subprocess
import sys

import pytest

from tests.documents.reading import pdf_with
from tests.support.clock import PATIENCE

# The main thread is interrupted once a thread of the run is inside the named function.
PROGRAM = """
import atexit, signal, sys, threading, time, traceback

# Many a library sends its last reports at exit, which gives other threads time to go on.
atexit.register(time.sleep, 0.3)
from interfaze_core.documents import Loader

def is_inside(name):
    stacks = map(traceback.walk_stack, sys._current_frames().values())
    return any(name in frame.f_code.co_filename for stack in stacks for frame, _ in stack)

def interrupt():
    while not is_inside(sys.argv[2]):
        time.sleep(0.01)
    time.sleep(float(sys.argv[3]))
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=interrupt, daemon=True).start()
list(Loader(text_layer=True).passages([sys.argv[1]] * 100))
"""


def interrupted(path, library, delay):
    command = [sys.executable, "-c", PROGRAM, path, library, str(delay)]
    return subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize("delay", [0, 1])
def test_ctrl_c_inside_pdfium_ends_the_program_cleanly(fake, tmp_path, delay):
    page = "\n".join(["The tenant pays the rent on the first day of each month"] * 30)
    (path := tmp_path / "long.pdf").write_bytes(pdf_with([page] * 200))
    result = interrupted(path, "pypdfium2", delay)
    # Python ends with 1 if another thread has compiled code since the interrupt.
    assert result.returncode in (-signal.SIGINT, 1)
    assert result.stderr.endswith("\nKeyboardInterrupt\n")
