"""How the checkpoint in `stored_v2` was made.

python -m tests.project.make_stored_v2 <new file>
"""

import sys

from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from interfaze_core import inputs
from interfaze_core.testing import FakeInterfaze, FakeReply
from langchain_interfaze import ChatInterfaze
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware

THREAD = {"configurable": {"thread_id": "1"}}


def agent_for(fake, saver):
    reach = {"base_url": fake.base_url, "api_key": "key"}
    middleware = [
        InterfazeAttachmentMiddleware(max_chars=20, **reach),
        InterfazeGuardMiddleware(**reach),
    ]
    return create_agent(ChatInterfaze(**reach), middleware=middleware, checkpointer=saver)


def answer(request):
    return FakeReply("Ok", unsafe=["S1"] * ("hurt" in request.text))


if __name__ == "__main__":
    lease = inputs.file("Lease of flat 4B. The rent is 950 €.".encode(), filename="lease.txt")
    with FakeInterfaze(answer) as fake, SqliteSaver.from_conn_string(sys.argv[1]) as saver:
        for message in (HumanMessage(["Rent?", lease]), "I will hurt them"):
            agent_for(fake, saver).invoke({"messages": [message]}, THREAD, durability="exit")
