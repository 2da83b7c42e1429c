"""The stand-in, in its own process. A prompt is a call's token, and then its fault.

For each line of input, it prints its bills so far.
"""

import json
import sys

from interfaze_core.testing import FakeError, FakeInterfaze

from .bill import Bill
from .faults import FAULTS, HEALTHY, KEY, answer
from .file_faults import respond_about_a_file

seen = set()
bills = {"calls": Bill(), "files": Bill()}


def respond(request):
    if request.task or request.schema:
        return respond_about_a_file(request, seen, bills["files"])
    token, _, name = request.text.partition(" ")
    fault = FAULTS.get(name, HEALTHY)
    if fault.once and token in seen:
        fault = HEALTHY
    seen.add(token)
    response = fault.respond(token)
    if fault.ending is not None:
        bills["calls"].add(billing(fault, response), answer(token).usage)
    return response


def billing(fault, response):
    if isinstance(response, FakeError):
        return "refused"
    return "lost" if fault.once or isinstance(fault.ending, type) else "reported"


if __name__ == "__main__":
    with FakeInterfaze(respond, api_key=KEY, record=False) as fake:
        print(fake.base_url, flush=True)
        for _ in sys.stdin:
            print(json.dumps({name: bill.counts for name, bill in bills.items()}), flush=True)
