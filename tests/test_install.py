"""The package as a user gets it: in a new venv, outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ARTICLE = ROOT / "examples" / "article.txt"


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_gives_the_checkouts_results(cli, tmp_path, source):
    def run(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    package, venv = f"git+{ROOT.as_uri()}", tmp_path / "venv"
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", package)
        (package,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", venv)
    run(venv / "bin" / "pip", "install", "--no-compile", package)
    for command in [
        ["summarize", ARTICLE],
        ["summarize", "--model=aes", ARTICLE],
        ["evaluate", "--model=deats", "--data=demo", "--limit=8"],
    ]:
        assert run(venv / "bin" / "deats", *command) == cli(*command)[1] != ""
    assert len(list(venv.glob("lib/*/site-packages/deats/py.typed"))) == 1
    shutil.rmtree(venv)  # it is two gigabytes, and pytest keeps old folders
