"""Runs the example on a Ray of its own, which stays on loopback."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import ray  # noqa: F401 (It brings psutil.)

# isort: split
import psutil

PATIENCE = 600
SETTINGS = {
    # Never a cluster that happens to be running.
    "RAY_ADDRESS": "local",
    # On Linux too, this binds to loopback. Given 127.0.0.1 as its address, Ray would replace it
    # with the one that it finds by connecting to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # The same on any machine. On one with a TPU, Ray would ask the cloud about it.
    "RAY_OVERRIDE_RESOURCES": '{"CPU": 2, "GPU": 0, "TPU": 0}',
    "RAY_DEFAULT_OBJECT_STORE_MAX_MEMORY_BYTES": str(200 * 2**20),
    # Or else each of Ray's dozen processes compiles all that it imports.
    "PYTHONDONTWRITEBYTECODE": "",
    # A busy machine is no reason to give up on a process.
    "RAY_worker_niceness": "0",
    "RAY_memory_monitor_refresh_ms": "0",
    "RAY_worker_register_timeout_seconds": str(PATIENCE),
    "RAY_raylet_start_wait_time_s": str(PATIENCE),
    "RAY_health_check_failure_threshold": "100",
}


class Example:
    """One run of the script, and every process that descends from it."""

    def __init__(self, command, home):
        # Without this file, Ray asks cloud metadata addresses where it is, even with stats off.
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        env = {**os.environ, **SETTINGS, "HOME": str(home), "RAY_TMPDIR": str(home)}
        self._log = home / "log"
        with self._log.open("w") as log:
            self._driver = psutil.Popen(command, env=env, stdout=log, stderr=subprocess.STDOUT)
        self._family = {psutil.Process(self._driver.pid)}

    @property
    def output(self):
        return self._log.read_text()

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            has_ended = self._driver.poll() is not None
            self._look_for_children()
            if condition():
                return
            assert not has_ended, self.output
            assert time.monotonic() < deadline, self.output
            time.sleep(0.2)

    def exit_code(self):
        self.wait_until(lambda: self._driver.poll() is not None)
        return self._driver.returncode

    def connections(self):
        for process in self._family:
            with contextlib.suppress(psutil.NoSuchProcess):
                if process.is_running():
                    yield from ((process, found) for found in process.net_connections())

    def close(self):
        self._look_for_children()
        for process in self._family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()  # psutil checks that the id has not passed to another process.
        self._driver.wait()
        psutil.wait_procs(self._family, timeout=5)

    def _look_for_children(self):
        if self._driver.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                self._family.update(self._driver.children(recursive=True))


@pytest.fixture
def start(fake, pytestconfig, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = pytestconfig.rootpath / "examples/ray_folder.py"
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            # Not under tmp_path, which is too long for the path of a Unix socket.
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
            example = Example([sys.executable, script, *arguments], home)
            return stack.enter_context(contextlib.closing(example))

        yield start
