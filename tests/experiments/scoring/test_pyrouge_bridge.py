import random
import tempfile
from importlib import metadata

import numpy as np
import pytest

from data_pipeline.errors import UserError
from experiments.scoring import pyrouge_bridge, score_all

WORDS = (
    "the a Mill mills burned burning geese goose better good best <unk> café $5 1,000 well-known "
    "don't & environmental environment , ."
)


@pytest.fixture
def script():
    try:
        pyrouge_bridge.find_script()
    except UserError as error:
        pytest.skip(str(error))


def random_text(generator):
    lengths = [generator.randrange(14) for _ in range(generator.randint(1, 4))]
    return [" ".join(generator.choices(WORDS.split(), k=length)) for length in lengths]


@pytest.mark.filterwarnings("ignore::data_pipeline.errors.InputWarning")
@pytest.mark.parametrize("byte_limit", [None, 40])
def test_both_scorers_give_the_same_digits(script, byte_limit):
    generator = random.Random(0)
    summaries = [[], ["下雨了"], ["the\nmill"], *(random_text(generator) for _ in range(37))]
    references = [[random_text(generator) for _ in range(1 + index % 3)] for index in range(40)]
    ours, theirs = (
        score_all(summaries, references, byte_limit=byte_limit, scorer=scorer, notes={})
        for scorer in ("builtin", "pyrouge")
    )
    np.testing.assert_array_equal(ours.per_document, theirs.per_document)


def test_nothing_is_left_in_the_home_or_temporary_folder(script, tmp_path, monkeypatch):
    folder = tmp_path / "with spaces"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    assert pyrouge_bridge.score_documents([["children"]], [[["child"]]], None)[0, 0, 2] == 1
    assert list(folder.iterdir()) == []


def test_a_missing_script_names_its_package(monkeypatch):
    def absent(name):
        raise metadata.PackageNotFoundError(name)

    monkeypatch.setattr(metadata, "distribution", absent)
    with pytest.raises(UserError, match="pip install rouge-metric"):
        pyrouge_bridge.find_script()


@pytest.mark.parametrize(("variable", "value"), [("PATH", ""), ("PERL5OPT", "-MNo::Such")])
def test_missing_perl_or_modules_name_their_packages(script, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(UserError, match="libxml-dom-perl libxml-parser-perl"):
        pyrouge_bridge.find_script()
