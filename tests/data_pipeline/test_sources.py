import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from data_pipeline import UserError, sources
from data_pipeline.readers import ReadOptions
from data_pipeline.sources import open_corpus


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("text,summary,title\nThe ferry sank.,Sunk,Ferry\n")
    return path


def test_a_source_is_prepared_once(source, monkeypatch):
    folder = open_corpus(str(source)).folder
    assert folder.is_relative_to(os.environ["DEATS_CACHE"])
    monkeypatch.chdir(source.parent)
    assert open_corpus(source.name, progress=pytest.fail).folder == folder
    assert open_corpus(str(folder), progress=pytest.fail).folder == folder


def test_a_change_of_the_same_size_and_date_is_noticed(source):
    open_corpus(str(source.parent))
    before = source.stat()
    time.sleep(0.02)  # a tick of the file system's clock
    source.write_text(source.read_text().replace("sank", "left"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert open_corpus(str(source.parent)).split(None)[0].article.source == "The ferry left."


def test_of_a_changing_source_the_cache_keeps_the_last_two_whole_entries(source):
    other = source.with_name("rows.tsv")
    other.write_text("text\tsummary\nThe bus left.\tLeft\n")
    kept = [
        open_corpus(str(other)),
        open_corpus(str(source), ReadOptions(highlights_column="title")),
    ]
    for number in range(1, 4):
        time.sleep(0.02)
        source.write_text("broken" * number)
        with pytest.raises(UserError):
            open_corpus(str(source))
        source.write_text("text,summary\n" + "The ferry sank.,Sunk\n" * number)
        kept.append(open_corpus(str(source)))
    assert [corpus.folder.parent.exists() for corpus in kept] == [True, True, False, True, True]


def test_a_run_inside_the_source_is_no_part_of_it(source):
    folder = open_corpus(str(source.parent)).folder
    shutil.copytree(Path(__file__).parents[1] / "stored" / "1" / "deats", source.parent / "run")
    assert open_corpus(str(source.parent)).folder == folder


def test_another_option_or_tokenizer_prepares_again(source, monkeypatch):
    folder = open_corpus(str(source)).folder
    titled = open_corpus(str(source), ReadOptions(highlights_column="title"))
    assert titled.split(None)[0].references == ["Ferry"]
    monkeypatch.setattr(sources, "TOKENIZER_VERSION", sources.TOKENIZER_VERSION + 1)
    assert open_corpus(str(source)).folder != folder


def test_a_damaged_entry_is_prepared_again(source):
    (open_corpus(str(source)).folder / "rows.sqlite").write_bytes(b"torn")
    assert open_corpus(str(source)).split(None)[0].references == ["Sunk"]


@pytest.mark.parametrize("name", ["rows.sqlite", "corpus.json"])
def test_a_prepared_corpus_names_the_file_that_it_lacks(source, name):
    folder = sources.prepare_source(str(source), source.parent / "prepared").folder
    with pytest.raises(UserError, match=f"{name}.*{folder}$"):
        open_corpus(str(folder / name))
    (folder / name).unlink()
    with pytest.raises(UserError, match=f"{folder / name} "):
        open_corpus(str(folder))


def test_a_users_own_corpus_json_is_read_as_rows(tmp_path):
    (tmp_path / "corpus.json").write_text('{"text": "The ferry sank.", "summary": "Sunk"}')
    assert open_corpus(str(tmp_path)).split(None)[0].references == ["Sunk"]


def test_a_second_caller_waits_for_the_first(source):
    prepared = []

    def slowly(documents):
        prepared.append(source)
        time.sleep(0.2)
        return documents

    with ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: open_corpus(str(source), progress=slowly), range(2))
    assert (first.folder, len(prepared)) == (second.folder, 1)


def test_reading_a_corpus_loads_no_heavy_library(source):
    script = (
        "import sys; from data_pipeline.sources import open_corpus; open_corpus(sys.argv[1]);"
        "print({'tensorflow', 'pyarrow', 'pdfplumber'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, source], text=True) == "set()\n"


def test_a_cached_corpus_is_for_its_owner_alone(source):
    folder = open_corpus(str(source)).folder
    assert not any(path.stat().st_mode & 0o077 for path in [folder.parent, *folder.iterdir()])


@pytest.mark.parametrize(
    ("kind", "flag"),
    [
        ("prepared", "--highlights_column=nonesuch"),
        ("prepared", "--encoding=cp1251"),
        ("demo", "--article_column=text"),
        ("table", "--url_lists=."),
        ("table", "--tfds_dir=."),
        ("story", "--highlights_list=references"),
    ],
)
def test_an_option_that_the_source_has_no_use_for_is_refused(cli, source, monkeypatch, kind, flag):
    monkeypatch.chdir(source.parent)
    (story := source.with_name("a.story")).write_text("It sank.\n\n@highlight\n\nSunk")
    prepared = open_corpus(str(source)).folder
    data = {"prepared": prepared, "demo": "demo", "table": source, "story": story}[kind]
    status, _, error = cli("evaluate", "--model=lead", f"--data={data}", flag)
    assert status == 1 and flag.partition("=")[0] in error
