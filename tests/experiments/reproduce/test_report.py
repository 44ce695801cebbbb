import csv
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from data_pipeline import Corpus
from experiments.reproduce import packing, plan, units, variants, work
from experiments.reproduce.report import aes_tables, deats_tables, pages, study_tables
from experiments.reproduce.report.results import Recipes
from experiments.reproduce.study import Study
from experiments.scoring.estimates import Interval
from experiments.tables import Cell, Table, formats

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture(scope="module")
def out(making_up, tmp_path_factory):
    """A report on everything but DUC, in which one variant diverged and one wrote nothing."""
    made_up = making_up(tmp_path_factory.mktemp("report"), sweep_size=40)
    study = made_up.study
    made_up.trained(study.run("no-pm"), loss=float("inf"))
    for k in variants.TABLE_IV:
        made_up.scored("deats", 35, f"k{k}")
    for k in variants.TABLE_VI:
        made_up.scored("no-coverage", 30, f"k{k}")
    for name in ("no-ram", "no-dem", "no-dem-ram", "no-pm", "no-pm-ram", "no-all"):
        made_up.scored(name, 34, empty=0.5 * (name == "no-all"))
    for name, level in {"lead": 30, "nn-se": 32, "uni-aes": 31, "bi-aes": 34}.items():
        made_up.scored(name, level, "aes")
    made_up.probed(np.random.default_rng(0).random((3, 60)))
    made_up.scored("lead", 36, tokens=150)
    for name in ("deats", "no-coverage"):
        made_up.told(name)
    work.make_unit(study, plan.jobs(study, ["aes"])[0], math.inf)
    made_up.checkpoint(study.run("constant-alpha"), step=250)
    pages.write(made_up.recipes(), study.out, study.out)
    return study.out


def table(out, key):
    """The rows of a table's CSV file, by the text that opens them."""
    with (out / "tables" / f"{key}.csv").open(encoding="utf-8", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def test_a_cell_has_ours_with_its_interval_beside_the_papers(out):
    rows = table(out, "table-I")
    low, ours, high = (float(rows["DEATS"][f"ROUGE-1{part}"]) for part in (" low", "", " high"))
    assert low < ours < high and ours == pytest.approx(35, abs=0.1)
    assert rows["DEATS"]["ROUGE-1 quoted"] == "40.85"
    assert (rows["RL+ML"]["ROUGE-L"], rows["RL+ML"]["ROUGE-L quoted"]) == ("", "36.9")
    assert f"[{low:.2f}, {high:.2f}] (quoted: 40.85) |" in (out / "results.md").read_text("utf-8")


def test_what_diverged_is_empty_or_was_not_run_has_no_figure(out):
    for row in map(table(out, "table-V").get, ["DEATS w/o PM", "DEATS w/o ALL"]):
        assert (row["ROUGE-1"], row["ROUGE-1 remark"]) == ("", "flagged")
        assert row["Difference from DEATS"] == ""
    assert table(out, "table-II")["DEATS"]["ROUGE-1 remark"] == "not run"
    page = (out / "report.html").read_text("utf-8")
    assert "50% of the test summaries of no-all-seed0 are empty" in page
    assert "flagged: its validation loss diverged, to inf" in page and "no --duc was given" in page


def test_every_table_of_scores_has_the_recipe_and_the_length(out):
    for path in out.glob("tables/*.csv"):
        header = path.read_text("utf-8").partition("\n")[0]
        assert "ROUGE" not in header or "Tokens" in header, path.name
        assert "ROUGE" not in header or "Recipe" in header or "Story" in header, path.name
    assert table(out, "table-I")["LEAD-3"]["Tokens"] == "150"


def test_table_i_is_also_given_by_publisher(out):
    with (out / "tables" / "publishers.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["Method"] == "DEATS"]
    scores = {row["Publisher"]: float(row["ROUGE-1"]) for row in rows}
    assert scores.keys() == {"cnn", "dm"} and np.mean([*scores.values()]) == pytest.approx(35, 0.01)
    assert scores["cnn"] > scores["dm"] + 0.5  # rows of odd numbers are made one point easier


def test_the_stories_are_scored_against_their_own_references(out):
    with (out / "tables" / "table-III.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row[""] == "K = 10"]
    assert [(row["ROUGE-1"], row["Tokens"]) for row in rows] == [
        ("100", "4"),
        ("80", "3"),
        ("0", "0"),
    ]


def test_two_recipes_share_a_report_and_no_difference_crosses_them(making_up, tmp_path):
    paper, tuned = making_up(tmp_path / "paper", preset="paper"), making_up(tmp_path / "tuned")
    paper.scored("deats", 30)
    for variant, level in {"deats": 40, "no-pm": 37}.items():
        tuned.scored(variant, level)
    pages.write(tuned.recipes(paper), tmp_path, tmp_path)
    assert table(tmp_path, "table-I")["DEATS"]["Recipe"] == "paper"
    row = table(tmp_path, "table-V")["DEATS w/o PM"]
    assert row["Recipe"] == "tuned"
    assert float(row["Difference from DEATS"]) == pytest.approx(-3, abs=0.01)
    lines = (tmp_path / "results" / "variants.csv").read_text().splitlines()[1:]
    assert [line.split(",")[0] for line in lines] == ["deats", "tuned-deats", "tuned-no-pm"]
    settings = (tmp_path / "tables" / "settings.csv").read_text("utf-8")
    sizes = [x for x in settings.splitlines() if ",hidden_size," in x]
    assert [line.split(",")[2] for line in sizes] == ["256", "not run"]  # no extractor was trained


def test_the_settings_of_aes_are_shown_once_any_extractor_is_trained(made_up):
    made_up.scored("nn-se", 30, "aes")
    rows = study_tables.settings(made_up.recipes())
    (size,) = (row[2] for row in rows if row[:2] == ["AES", "hidden_size"])
    assert size == str(made_up.study.bases["aes"].hidden_size)


def test_the_untouched_preset_keeps_every_validation_whatever_their_spacing(made_up):
    run = made_up.study.run("paper-preset")
    assert 1000 % run.settings.validate_every == 0
    history = [{"step": step, "likelihood_loss": 5.0} for step in (250, 500, 750)]
    made_up.checkpoint(run, step=750, history=history)
    (unit,) = packing.pack(made_up.study)
    assert unit.training["curve"] == history and not unit.finished


def test_a_fork_keeps_every_validation_but_the_one_that_ends_its_parents_phase(made_up):
    run = made_up.study.run("no-coverage")
    history = [{"step": step, "likelihood_loss": 5.0} for step in (7, run.parent.fork_step, 499)]
    made_up.checkpoint(run, history=history)
    (unit,) = packing.pack(made_up.study)
    assert [each["step"] for each in unit.training["curve"]] == [7, 499]


def test_samples_of_100_swing_as_their_standard_error_says(out):
    row = table(out, "samples")["DEATS"]
    width = float(row["ROUGE-1 F1 high"]) - float(row["ROUGE-1 F1 low"])
    assert width == pytest.approx(2 * 1.96 * np.hypot(np.arange(20).std(), 1) / 10, rel=0.1)


def test_samples_of_100_show_the_length_of_the_seed_that_they_are_drawn_from(making_up, tmp_path):
    made_up = making_up(tmp_path, seeds=2)
    for variant, lengths in {"deats": (30, 50), "no-dem": (20, 60)}.items():
        for seed, tokens in enumerate(lengths):
            made_up.scored(variant, 35, seed=seed, tokens=tokens)
    _, *rows = deats_tables.small_samples(made_up.recipes()[0])
    assert [str(row[-1]) for row in rows] == ["30.0", "20.0"]


def test_aes_is_counted_and_marked_on_the_cnn_rows(out):
    documents = table(out, "aes-table-1")["Documents"]
    assert (documents["Train"], documents["Test"], documents["Test quoted"]) == ("4", "40", "1093")
    with (out / "tables" / "aes-table-2.csv").open(encoding="utf-8") as file:
        marks = {row["Model"]: row["ROUGE-2 remark"] for row in csv.DictReader(file)}
    assert marks.pop("Bi-AES, uniform attention") == "not run"
    assert marks == {"LEAD": "", "NN-SE": "", "Uni-AES": "▼", "Bi-AES": "▲△"}


def test_equal_scores_get_no_mark():
    scores = np.random.default_rng(0).random((40, 2))
    assert aes_tables.significance(scores, [scores], "▲▼") == ["", ""]


def test_the_page_stands_alone_and_draws_unfinished_runs_too(out):
    page = BeautifulSoup((out / "report.html").read_bytes(), "html.parser")
    assert not page.select("script, link, b") and "<b>Nobody</b>" in page.text
    assert [image["src"][:15] for image in page.select("img")] == ["data:image/png;"] * 5
    assert len(list(out.glob("figures/*.png"))) == len(list(out.glob("figures/*.pdf"))) == 5
    assert (out / "figures" / "unfinished.png").exists()


def test_the_results_pages_and_the_units_have_no_article_and_no_local_path(out):
    text = "".join((out / name).read_text("utf-8") for name in ("results.md", "results/details.md"))
    stored = "".join(map(repr, units.find(out)))
    assert not any(words in text + stored for words in ("alert", "=1+1", str(out.parent)))
    page = BeautifulSoup(MarkdownIt("gfm-like", {"linkify": False}).render(text), "html.parser")
    shown = {out / image["src"] for image in page.select("img")}
    assert shown == set(out.glob("results/*.png"))
    assert len(page.select("table")) >= 20


def test_variants_csv_has_a_row_for_each_run(out):
    with (out / "results" / "variants.csv").open(encoding="utf-8") as file:
        rows = {row["variant"]: row for row in csv.DictReader(file)}
    deats = rows["deats"]
    assert (deats["seed"], deats["steps"], deats["optimizer"]) == ("0", "500", "adam")
    assert (deats["repeated_trigrams"], deats["unk"]) == ("5.00", "0.00")
    assert deats["rouge1"] == f"{float(table(out, 'table-I')['DEATS']['ROUGE-1']):.2f}"
    assert (deats["recipe"], deats["tokens"]) == ("tuned", "40.0")
    assert rows["no-pm"]["rouge1"] == "" and len(rows) == 11


def test_markup_in_a_cell_stays_text():
    rows = [["=1+1", Cell(Interval(-1, -2, 0))], ["[50%] a_b | <i>\nc & \\d", Cell(text="not run")]]
    hostile = Table("key", "100% _so_", ["Name", "Score"], rows)
    assert formats.comma_separated(hostile).splitlines()[1] == "'=1+1,-1,-2,0,"
    latex = formats.latex(hostile)
    assert r"{[}50\%{]} a\_b \textbar{} \textless{}i\textgreater{} c \& \textbackslash{}d" in latex
    assert r"\caption{100\% \_so\_}" in latex
    html = MarkdownIt("gfm-like", {"linkify": False}).render(formats.markdown(hostile))
    cells = [cell.text for cell in BeautifulSoup(html, "html.parser").select("td")]
    assert cells == ["=1+1", "-1.00 [-2.00, 0.00]", "[50%] a_b | <i> c & \\d", "not run"]


def test_a_reproduction_of_version_1_is_read_and_not_redone(tmp_path):
    out = shutil.copytree(STORED / "1" / "reproduction", tmp_path / "moved")
    study = Study(out=out, corpus=Corpus(STORED / "1" / "corpus"), preset="tiny", seeds=1)
    recipes = Recipes(units.merge(packing.pack(study)), study.design)
    left = {job.system.name: {x.key for x in job.left} for job in plan.jobs(study)}
    assert not left["lead"] and "probe" not in left["deats-seed0"]
    assert (study.settings.secondary_into, study.settings.decay_from) == ("input", 0)
    assert recipes[0].of("deats", "probe")["mean"][0, 0, 1] == pytest.approx(0.5)
    pages.write(recipes, out, out)
    assert table(out, "table-I")["LEAD-3"]["ROUGE-1"] == "66.67"
    assert table(out, "aes-table-1")["Documents"]["Train"] == "4"


def test_a_reproduction_of_version_2_keeps_its_units_and_those_of_retired_variants(cli, tmp_path):
    out = shutil.copytree(STORED / "2" / "reproduction", tmp_path / "moved")
    stored = (out / "results" / "variants.csv").read_text().splitlines()
    flags = [f"--data={STORED / '1' / 'corpus'}", "--preset=tiny", "--steps=8", "--report_only"]
    merging = [f"--merge={STORED / '2'}", f"--out={tmp_path / 'merged'}"]
    assert cli("reproduce", *flags, f"--out={out}")[0] == cli("reproduce", *merging)[0] == 0
    assert [line.split(",")[0] for line in stored[1:]] == ["deats", "pilot-state"]
    for folder in (out, tmp_path / "merged"):
        lines = (folder / "results" / "variants.csv").read_text().splitlines()
        assert [line.rsplit(",", 2)[0] for line in lines] == stored


def test_on_another_corpus_a_quoted_figure_names_its_own(tmp_path):
    study = Study(out=tmp_path, corpus=Corpus(STORED / "1" / "corpus"), preset="tiny")
    pages.write(Recipes({}, study.design), tmp_path, tmp_path)
    text = (tmp_path / "results.md").read_text("utf-8")
    for quoted in ("CNN/Daily Mail: 40.85", "DUC 2004: 29.91", "CNN: 47.83"):
        assert f"quoted for {quoted}" in text
    assert "quoted:" not in text
