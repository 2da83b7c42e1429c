"""What is pickled today names no private module or class, so those are free to move."""

import pickle
import pickletools

import pytest
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage

import interfaze_core as core
from interfaze_core import inputs
from interfaze_core.testing import FakeInterfaze
from langchain_interfaze import InterfazeExtractor
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware
from tests.project import used
from tests.project.stored import ASK, Tenancy, stored_again

# The two functions that make an object of a private class from its label.
HOOKS = {"interfaze_core._restore", "langchain_interfaze._restore"}
# They hold a socket or a generator.
NEVER_PICKLED = {core.InterfazeStream, core.AsyncInterfazeStream, FakeInterfaze}
# LlamaIndex's own `FunctionTool` holds the class of its arguments, and a class goes by its path.
ARGUMENTS = "interfaze_core.documents._tools.arguments."


@pytest.fixture
def objects(fake):
    settings = used.settings_for(fake)
    made = {}
    for make in used.FOLDERS:
        made |= {f"{make.__name__}/{name}": value for name, value in make(fake, settings).items()}
    made["runnable"] = InterfazeExtractor(Tenancy, **settings)
    return made | {"attachments": InterfazeAttachmentMiddleware(**settings)}


def paths_in(value):
    """Return the paths of ours that a pickle imports. Protocol 3 writes each in one opcode."""
    opcodes = pickletools.genops(pickle.dumps(value, 3))
    paths = {argument.replace(" ", ".") for code, argument, _ in opcodes if code.name == "GLOBAL"}
    return {path for path in paths if "interfaze" in path}


def test_each_public_class_pickles_with_public_paths_only(objects):
    classes = used.public_classes()
    assert set(classes.values()) - {type(value) for value in objects.values()} == NEVER_PICKLED
    private = {
        f"{name}: {path}"
        for name, value in objects.items()
        for path in paths_in(value) - classes.keys() - HOOKS
        if not (name.endswith(("llamaindex_tool", "llamaindex_tools")) and ARGUMENTS in path)
    }
    assert private == set()
    for name, value in objects.items():
        assert type(stored_again(value)) is type(value), name


def test_a_private_path_is_seen(fake):
    assert paths_in(core.Interfaze().tasks) >= {"interfaze_core._client.tasks.Tasks"}


def test_a_client_that_has_sent_a_request_can_be_pickled(fake):
    fake.script("950", "951")
    client = core.Interfaze(temperature=0.5)
    client.chat.completions.create(messages=ASK)
    completion = stored_again(client).chat.completions.create(messages=ASK)
    assert completion.choices[0].message.content == "951"
    assert fake.requests[1].body["temperature"] == 0.5


def test_middleware_that_has_run_can_be_pickled(fake):
    def run(middleware):
        agent = create_agent(FakeListChatModel(responses=["Ok"]), middleware=middleware)
        message = HumanMessage([inputs.file(b"Rent: 950", filename="lease.txt")])
        return agent.invoke({"messages": [message]})["messages"][0].text

    middleware = [InterfazeAttachmentMiddleware(), InterfazeGuardMiddleware()]
    run(middleware)
    checks = len(fake.requests)
    attachments, guard = stored_again(middleware)
    assert "Rent: 950" in run([attachments, guard])
    assert len(fake.requests) == 2 * checks > 0
    assert [tool.name for tool in attachments.tools] == ["interfaze_read_attachment"]
