"""Runs the contenders in turn, each in a process of its own, against the stand-in in another."""

import json
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeVar

Key = TypeVar("Key")


@dataclass(frozen=True)
class Run:
    """One contender on one workload."""

    interface: str
    contender: str
    workload: str
    size: int
    repeats: int = 1


class Timing(NamedTuple):
    """CPU seconds over the rounds. A busy neighbour can only add time, so the least is stable."""

    least: float
    median: float


class Bench(ExitStack):
    def __init__(self, vendor_python: str, rounds: int) -> None:
        super().__init__()
        self._vendor_python = vendor_python
        self._rounds = rounds
        self._workers: dict[tuple[str, str], subprocess.Popen[str]] = {}

    def __enter__(self) -> Self:
        self._url = self._start(sys.executable, "server").stdout.readline().strip()
        return self

    def cpu(self, runs: Sequence[Run], more_rounds: int = 1) -> list[Timing]:
        """Return the timing of each run, over `more_rounds` times the usual rounds."""
        return self._interleaved(runs, lambda run: self._ask("cpu", run), more_rounds)

    def peak(self, runs: Sequence[Run]) -> list[float]:
        """Return the peak bytes of each run. Call it after `cpu`, which warms the workers up."""
        return [self._ask("peak", run) for run in runs]

    def start_up(self, contenders: Sequence[str]) -> list[Timing]:
        """Return the timing of importing and building each LangChain model."""

        def once(contender: str) -> float:
            command = [self._python(contender), "-m", f"{__package__}.chat_classes"]
            return float(subprocess.check_output([*command, contender, self._url]))

        return self._interleaved(contenders, once)

    def _interleaved(
        self, keys: Sequence[Key], measure: Callable[[Key], float], more_rounds: int = 1
    ) -> list[Timing]:
        count = self._rounds * more_rounds
        _warm_up, *rounds = [[measure(key) for key in keys] for _ in range(count + 1)]
        columns = zip(*rounds, strict=True)
        return [Timing(min(column), statistics.median(column)) for column in columns]

    def _ask(self, meter: str, run: Run) -> float:
        key = run.interface, run.contender
        if key not in self._workers:
            self._workers[key] = self._start(self._python(run.contender), "worker", *key, self._url)
        worker = self._workers[key]
        print(
            json.dumps([meter, run.workload, run.size, run.repeats]), file=worker.stdin, flush=True
        )
        if not (answer := worker.stdout.readline()):
            raise SystemExit(f"{run} failed.")
        return float(answer)

    def _python(self, contender: str) -> str:
        return self._vendor_python if contender == "vendor" else sys.executable

    def _start(self, python: str, module: str, *arguments: str) -> subprocess.Popen[str]:
        command = [python, "-m", f"{__package__}.{module}", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return self.enter_context(subprocess.Popen(command, text=True, **pipes))
