"""The stand-in, in its own process. A prompt is a call's token, and then its fault."""

import sys

from interfaze_core.testing import FakeInterfaze

from .faults import FAULTS, HEALTHY

KEY = "soak-key"
seen = set()


def respond(request):
    token, _, name = request.text.partition(" ")
    fault = FAULTS.get(name, HEALTHY)
    if fault.once and token in seen:
        fault = HEALTHY
    seen.add(token)
    return fault.respond(token)


if __name__ == "__main__":
    with FakeInterfaze(respond, api_key=KEY, record=False) as fake:
        print(fake.base_url, flush=True)
        sys.stdin.read()
