import subprocess
import sys

import pytest

import langchain_interfaze

HEAVY = ("PIL", "pypdf", "tqdm")
OURS = ("interfaze_core.results", "interfaze_core.documents")


@pytest.mark.parametrize(
    ("program", "unwanted"),
    [
        (
            "import langchain_interfaze as it; it.ChatInterfaze()",
            (*OURS, *HEAVY, "langchain_core.document_loaders", "langchain_core.retrievers"),
        ),
        ("import interfaze_core.documents", (*HEAVY, "langchain_core", "llama_index")),
    ],
)
def test_nothing_heavy_is_imported_before_it_is_used(fake, program, unwanted):
    command = [sys.executable, "-c", f"{program}; import sys; print(*sys.modules)"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert set(unwanted) & set(imported) == set()


def test_the_lazy_names_behave_as_plain_ones():
    for name in langchain_interfaze.__all__:
        assert getattr(langchain_interfaze, name).__name__ == name
        assert name in dir(langchain_interfaze)
    assert not hasattr(langchain_interfaze, "InterfazeReader")
