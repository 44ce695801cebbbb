"""The docs' links lead somewhere, their commands have real flags, and their examples run."""

import importlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from absl import flags
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[ad]*/**/shipped/*.md")]
)
# The other pages' commands need a user's own files, a download or hours, and are only parsed.
COMMANDS_RUN = {"tutorial.md": "deats", "serving.md": "deats export --out"}


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def parsed(page):
    return MarkdownIt("gfm-like", {"linkify": False}).parse(page.read_text("utf-8"))


def blocks(page):
    return [(token.info, token.content) for token in parsed(page) if token.type == "fence"]


def commands(block):
    lines = (line.strip() for line in block.replace("\\\n", " ").splitlines())
    return [line for line in lines if line.startswith("deats ")]


def anchors(page):
    tokens = parsed(page)
    titles = (tokens[i + 1].content for i, each in enumerate(tokens) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page(PAGES)
def test_links_and_pictures_lead_somewhere(page):
    inline = (child for token in parsed(page) for child in token.children or [])
    for target in filter(None, (x.attrGet("href") or x.attrGet("src") for x in inline)):
        if not target.startswith("http"):
            name, _, anchor = target.partition("#")
            path = page.parent / name if name else page
            assert path.exists() and (not anchor or anchor in anchors(path)), target


@each_page(PAGES)
def test_commands_use_flags_that_exist(page):
    for line in (x for kind, block in blocks(page) if kind == "sh" for x in commands(block)):
        name, values = line.split()[1], flags.FlagValues()
        if not name.startswith("--"):
            importlib.import_module(f"experiments.commands.{name}").define_flags(values)
            for flag in re.findall(r" --(\w+)", line.partition(" #")[0]):
                assert flag == "flagfile" or {flag, flag.removeprefix("no")} & set(values), line


@pytest.mark.slow
@each_page([page for page in PAGES if "```python" in page.read_text("utf-8")])
def test_examples_run_in_order(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = ["from experiments.cli import run as run_command"]
    for kind, block in blocks(page):
        if file := re.fullmatch(r'python title="(.+)"', kind):
            (tmp_path / file[1]).write_text(block)
        elif kind == "python":
            script.append(block)
        elif kind == "sh" and page.name in COMMANDS_RUN:
            lines = [x for x in commands(block) if x.startswith(COMMANDS_RUN[page.name])]
            script += [f"assert not run_command({shlex.split(x, True)[1:]})" for x in lines]
    (tmp_path / "page.py").write_text("\n".join(["if __name__ == '__main__':", *indented(script)]))
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, "page.py"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def indented(parts):
    return [f"    {line}" for part in parts for line in part.splitlines()]
