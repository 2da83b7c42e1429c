"""Each test here runs a program in a process of its own, as it forks or changes asyncio."""

import subprocess
import sys
import textwrap
from pathlib import Path

PRELUDE = """
import asyncio, gc, os, sys, threading, warnings
from interfaze_core import AsyncInterfaze, Interfaze

warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)

def user(text):
    return {"model": "m", "messages": [{"role": "user", "content": text}]}

def in_child(work):
    if not (child := os.fork()):
        work()
        gc.collect()
        sys.exit()  # With exit handlers and finalizers.
    assert os.waitpid(child, 0)[1] == 0

def descriptors():
    gc.collect()
    return len(os.listdir("/dev/fd"))
"""


def run(program):
    """Return what a program prints. It must end well, and warn of nothing."""
    source = PRELUDE + textwrap.dedent(program)
    command = [sys.executable, "-W", "always::ResourceWarning", "-c", source]
    root = Path(__file__).parents[2]
    result = subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=100)
    assert (result.returncode, result.stderr) == (0, ""), result.stderr
    return result.stdout.split()


def connections(fake, text):
    """Return the connections that carried a text."""
    return {request.connection for request in fake.requests if request.text == text}
