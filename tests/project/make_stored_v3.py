"""How the checkpoint in `stored_v3` was made.

python -m tests.project.make_stored_v3 <new file>

`chunk.json` is `dataclasses.asdict` of a loader's passage, with `chunk_size` and `include_boxes`.
"""

import sys

from langchain_core.messages import HumanMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from interfaze_core import inputs
from interfaze_core.testing import FakeInterfaze
from tests.project.make_stored_v2 import THREAD, agent_for, answer
from tests.support.samples import PNG

LEASE = inputs.file("Lease of flat 4B. The rent is 950 €.".encode(), filename="lease.txt")

if __name__ == "__main__":
    asked = HumanMessage(["Rent?", LEASE, inputs.image(PNG)], name="ann")
    with FakeInterfaze(answer) as fake, SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        for message in (asked, "I will hurt them"):
            agent_for(fake, saver).invoke({"messages": [message]}, THREAD, durability="exit")
