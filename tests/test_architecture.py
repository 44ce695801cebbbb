import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "data_pipeline": set(),
    "deats": {"data_pipeline"},
    "aes": {"data_pipeline"},
    "experiments": {"data_pipeline", "deats", "aes"},
}


def importers(package, targets):
    """The files of `package` that import one of `targets`, anywhere in them."""
    found = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) else []
            if targets & {name.split(".")[0] for name in names}:
                found.add(path.relative_to(ROOT / package).as_posix())
    return found


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_follow_the_arrows(package):
    assert not importers(package, MAY_IMPORT.keys() - MAY_IMPORT[package] - {package})


def test_no_module_imports_one_that_imports_it():
    """Imports inside functions, and those for type checking alone, count too."""
    paths = [path for package in MAY_IMPORT for path in (ROOT / package).rglob("*.py")]
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
        for path in paths
    }
    graph = {module: set() for module in modules}
    for module, path in modules.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            for alias in node.names if isinstance(node, ast.ImportFrom) else []:
                whole = f"{node.module}.{alias.name}"
                graph[module].add(whole if whole in modules else node.module)
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= modules.keys()


def test_one_table_knows_the_kinds_of_model():
    assert importers("experiments", {"deats", "aes"}) == {"models.py"}


def test_few_files_bring_tensorflow_into_the_data_pipeline():
    expected = {"batches.py", "modeling/compiling.py", "modeling/model_files.py"}
    expected |= {"modeling/base.py", "modeling/precision.py"}
    expected |= {"content/model.py", "content/opener.py", "content/tagger.py"}
    assert importers("data_pipeline", {"tensorflow", "keras"}) == expected


def test_help_presets_rouge_and_lead_load_no_tensorflow():
    script = """
import sys, aes, data_pipeline, deats, experiments
from experiments import cli
assert deats.PRESETS and aes.PRESETS
article = "examples/article.txt"
lines = [["--help"], *([name, "--help"] for name in cli.COMMANDS)]
lines += [["rouge", f"--summaries={article}", f"--references={article}"]]
lines += [["summarize", "--model=lead", article]]
assert not any(map(cli.run, lines))
sys.exit("tensorflow" in sys.modules or "keras" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
