"""Many calls and files at once, some with faults. Fails on a wrong ending or bill, or a leak."""

import argparse
import asyncio
import contextlib
import gc
import json
import logging
import os
import stat
import subprocess
import sys
import time
import tracemalloc

from .bill import to_be_tracked
from .calls import Calls
from .files import Files

KEEP_ALIVE_SECONDS = 5
# asyncio's tables of tasks and generators grow in steps of 128 KB, and do not shrink.
MEMORY_ALLOWANCE = 512 * 1024


def open_sockets():
    count = 0
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):
            count += stat.S_ISSOCK(os.fstat(int(name)).st_mode)
    return count


async def at_rest(calls, files):
    """Return the open sockets and the memory in use, with the models and the loop still alive."""
    # A loader keeps the failures of its latest load, so each reading follows the same small one.
    await files.run(0)
    # A pool closes its idle connections at the first call after they expire.
    await asyncio.sleep(KEEP_ALIVE_SECONDS + 0.5)
    await calls.call_each_model_once()
    sockets = open_sockets()  # Before the collector runs, which would hide a lost socket.
    for _ in range(10):
        # The loop closes the generators that one collection finds, which frees the next ones.
        gc.collect()
        await asyncio.sleep(0.01)
    return sockets, tracemalloc.get_traced_memory()[0]


def check_bills(server, **accounts):
    """Print the stand-in's bills since it started, and yield each that was tracked wrongly."""
    print(file=server.stdin, flush=True)
    for name, bill in json.loads(server.stdout.readline()).items():
        print(
            f"Requests for {name}: {bill['reported']:,} billed and reported, {bill['lost']:,} "
            f"billed with their usage lost, {bill['refused']:,} refused"
        )
        if accounts[name] != to_be_tracked(bill):
            yield f"The {name} were tracked as {accounts[name]}, not {to_be_tracked(bill)}."


async def soak(server, base_url, args):
    calls, files = Calls(base_url, args.seed), Files(base_url, args.seed)
    # The first calls import modules and fill caches.
    await calls.run(calls.every_kind(), args.at_once)
    await files.run(0)
    tracemalloc.start()
    await calls.run(calls.drawn(args.at_once), args.at_once)
    calls.endings.clear()
    calls.faults.clear()
    sockets_before, memory_before = await at_rest(calls, files)
    files.endings.clear()
    start = time.monotonic()
    await asyncio.gather(calls.run(calls.drawn(args.calls), args.at_once), files.run(args.files))
    seconds = time.monotonic() - start
    sockets, memory = await at_rest(calls, files)

    healthy = calls.faults.pop("", 0)
    print(f"{args.calls:,} calls, {args.at_once} at a time, seed {args.seed}: {seconds:.0f} s")
    print(f"{args.calls - healthy:,} with a fault, of {len(calls.faults)} kinds")
    for ending, count in calls.endings.most_common():
        print(f"{count:,} {ending}")
    print(f"{files.endings.total():,} files")
    for ending, count in files.endings.most_common():
        print(f"{count:,} {ending}")
    print(f"Open sockets: {sockets_before} before, {sockets} after")
    print(f"Python memory: {(memory - memory_before) / 1024:+,.0f} KB")
    problems = [*calls.wrong[:20], *files.wrong[:20]]
    problems += check_bills(server, calls=calls.tracked, files=files.tracked)
    if sockets > sockets_before:
        problems.append("Sockets were left open.")
    if memory - memory_before > MEMORY_ALLOWANCE:
        problems.append("Memory was not given back.")
    return "\n".join(problems) or None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000)
    parser.add_argument("--files", type=int, default=1200)
    parser.add_argument("--at-once", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time-limit", type=float, default=1800, help="in seconds")
    args = parser.parse_args()
    os.environ |= {"OPENAI_API_KEY": "wrong", "NO_PROXY": "127.0.0.1", "LANGSMITH_TRACING": "false"}
    logging.getLogger("interfaze_core").setLevel(logging.ERROR)  # It logs each file that fails.
    command = [sys.executable, "-m", "tests.soak.server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as it:
        base_url = it.stdout.readline().strip()
        assert base_url, "The stand-in did not start."
        sys.exit(asyncio.run(asyncio.wait_for(soak(it, base_url, args), args.time_limit)))


if __name__ == "__main__":
    main()
