#!/usr/bin/env bash
# Installs each adapter as a user would, and calls it outside the checkout. Run `make test-install`.
set -euo pipefail
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The extras' libraries. Pillow is left to each check, since llama-index-core brings it.
extras='av babel markdownify openpyxl oxmsg pi_heif pptx pypdfium2 xlrd'

check() { # adapter's folder, its call, what a plain install must not bring
    local env=$scratch/$1 repo=git+file://$checkout
    local program="
import importlib.util
from interfaze_core.testing import FakeInterfaze, FakeReply
with FakeInterfaze(FakeReply('Hello', reasoning='Greet.')) as fake:
    $2
assert text == 'Hello', text
assert not [name for name in '$3 $extras'.split() if importlib.util.find_spec(name)]"
    local core=(dist/interfaze_core-*.whl) adapter=(dist/"${1//-/_}"-*.whl)

    "$UV" venv --quiet --seed --python "$PYTHON" "$env"
    "$UV" pip install --quiet --python "$env" --constraint constraints.txt \
        "${core[-1]}" "${adapter[-1]}"
    (cd "$scratch" && "$env/bin/python" -c "$program")

    "$env/bin/pip" uninstall --quiet --yes interfaze-core "$1"
    "$env/bin/pip" install --quiet "$repo#subdirectory=libs/core" "$repo#subdirectory=libs/$1"
    (cd "$scratch" && "$env/bin/python" -c "$program")

    "$env/bin/pip" uninstall --quiet --yes interfaze-core "$1"
    "$UV" pip install --quiet --python "$env" --constraint constraints.txt \
        "${core[-1]}" "${adapter[-1]}[all]"
    (cd "$scratch" && "$env/bin/python" -c "import PIL, ${extras// /, }")
    echo "$1 runs alone, from wheels and from git, and [all] brings every extra"
}

check langchain-interfaze "from langchain_interfaze import ChatInterfaze
    text = ChatInterfaze(base_url=fake.base_url).invoke('Hi').content
    from langchain_interfaze import InterfazeLoader, InterfazeSearchRetriever, InterfazeToolkit
    assert InterfazeLoader(b'%PDF-', base_url=fake.base_url, show_progress=True).load()
    assert InterfazeSearchRetriever(base_url=fake.base_url).invoke('Hi')
    assert InterfazeToolkit(base_url=fake.base_url).get_tools()" 'llama_index langchain PIL'
check llama-index-interfaze "from llama_index.llms.interfaze import Interfaze
    text = Interfaze(base_url=fake.base_url).complete('Hi').text
    from llama_index.readers.interfaze import InterfazeReader
    from llama_index.retrievers.interfaze import InterfazeSearchRetriever
    from llama_index.tools.interfaze import InterfazeToolSpec
    assert InterfazeReader(base_url=fake.base_url).load_data(b'%PDF-')
    assert InterfazeSearchRetriever(base_url=fake.base_url).retrieve('Hi')
    assert InterfazeToolSpec(base_url=fake.base_url).to_tool_list()" langchain_core
