"""One contender's process. It measures each workload that it is sent on a line of JSON."""

import gc
import importlib
import json
import sys
import time
import tracemalloc

from .subjects import Job


def cpu(job: Job, repeats: int) -> float:
    """Return the CPU seconds of one run, counting every thread."""
    gc.collect()
    start = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - start) / repeats


def peak(job: Job) -> float:
    """Return the most bytes that one run had allocated at a time."""
    gc.collect()
    tracemalloc.start()
    job()
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main(interface: str, contender: str, url: str) -> None:
    subject = importlib.import_module(f"{__package__}.subjects.{interface}")
    model = subject.model(contender, url)
    for line in sys.stdin:
        meter, name, size, repeats = json.loads(line)
        workload = getattr(subject, name, None) or subject.growth(name)
        job = workload(model, size)
        print(cpu(job, repeats) if meter == "cpu" else peak(job), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
