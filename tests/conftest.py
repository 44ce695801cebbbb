import os
from pathlib import Path

import pytest

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEATS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, which may not be passed on and so is not in the project."""
    folder = os.environ.get("DEATS_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real corpora: set DEATS_TEST_DATA to their folder")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Runs `deats ...` in this process, and gives its status, output and messages."""
    from experiments.cli import run

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return call
