import os
from pathlib import Path

import pytest

from epicore import native


@pytest.fixture(params=native.supported)
def instruction_set(request, monkeypatch):
    """Runs a test once for each build that this processor supports."""
    monkeypatch.setattr(native, "core", native.load(request.param))
    return request.param


@pytest.fixture
def data():
    """The folder of outside data sets with known answers."""
    folder = os.environ.get("EPICORE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("EPICORE_DATA does not name a folder")
    return Path(folder).resolve()
