import pickle

import pytest

import interfaze_core as core
from tests.support.callers import LangChainCaller


async def failure(call, kind, model_error, stream=True):
    """Return the error of a call, after it has been through pickle."""
    with pytest.raises(kind) as caught:
        await call(stream=stream)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (type(error), str(error)) == (type(caught.value), str(caught.value))
    assert isinstance(error, core.InterfazeError)
    assert not isinstance(error, ValueError | TypeError)
    assert isinstance(error, model_error) == isinstance(call, LangChainCaller)
    return error
