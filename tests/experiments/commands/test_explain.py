"""`deats explain` and `--select`. The pages themselves are tested in `test_explain_pages.py`."""

import functools
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from experiments import models

ARTICLE = (Path(__file__).parents[3] / "examples" / "article.txt").read_text()
STORED = Path(__file__).parents[2] / "stored" / "1"


@pytest.fixture
def story(tmp_path):
    path = tmp_path / "story.txt"
    path.write_text(ARTICLE)
    return path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "none"),
        (["{story}", "b.txt"], "story.txt', 'b.txt'"),
        (["{story}.gone"], "story.txt.gone"),
        (["{folder}/two.jsonl"], "two.jsonl"),
        (["--out=", "{story}"], "--out"),
        (["--out={story}", "{story}"], "--out"),
        (["--select={folder}/page.html", "{story}"], "--out"),
        (["--select=aes", "{story}"], "--select"),
        (["{story}"], "--model"),
    ],
)
def test_a_mistake_gets_one_line_and_overwrites_nothing(cli, story, arguments, message):
    page = story.with_name("page.html")
    page.write_text("Earlier work.")
    story.with_name("two.jsonl").write_text('{"article": "One."}\n{"article": "Two."}\n')
    given = [each.format(story=story, folder=story.parent) for each in arguments]
    status, _, error = cli("explain", "--model=lead", f"--out={page}", *given)
    assert status == 1 and message in error and error.count("\n") == 1
    assert (story.read_text(), page.read_text()) == (ARTICLE, "Earlier work.")


def test_only_an_extractor_can_select(cli, story):
    status, _, error = cli("summarize", f"--model={STORED}/deats", "--select=lead", story)
    assert status == 1 and "--select is 'lead'" in error


@pytest.mark.slow
def test_with_a_selector_the_page_and_the_summary_reach_past_the_window(cli, story, monkeypatch):
    monkeypatch.setattr(models, "load", functools.cache(models.load))  # each is traced once
    story.write_text("Click here to subscribe. Follow us. " * 50 + ARTICLE)
    page = story.with_name("page.html")
    status, output, error = cli("summarize", "--select=aes", story)
    assert (status, error) == (0, "")
    assert any(name in output for name in ("erry", "Skarnay", "Petrel", "passengers"))
    assert cli("explain", "--select=aes", f"--out={page}", story) == (0, "", "")
    soup = BeautifulSoup(page.read_bytes(), "html.parser")
    assert soup.select_one("#summary .prose").text + "\n" == output
    read = [cell.text for cell in soup.select(".cell")]
    assert "Petrel" in read and len(read) <= 400
