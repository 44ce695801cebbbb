import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from data_pipeline import Corpus
from experiments.reproduce import report, units, variants
from experiments.reproduce.report.results import Results
from experiments.reproduce.report.sections import aes_tables, deats_tables, repetition, training
from experiments.reproduce.study import Study
from experiments.reproduce.work import packing, plan
from experiments.reproduce.work.decodings import DecodingJob
from experiments.scoring.estimates import Interval
from experiments.tables import Cell, Table, formats

STORED = Path(__file__).parents[2] / "stored" / "1"


@pytest.fixture(scope="module")
def out(making_up, tmp_path_factory):
    """A report on everything but DUC, in which one variant diverged and one wrote nothing."""
    made_up = making_up(tmp_path_factory.mktemp("report"), sweep_size=40)
    study = made_up.study
    made_up.trained(study.run("no-pm"), loss=float("inf"))
    for k in variants.TABLE_IV:
        made_up.scored(study.at_length(k), 35)
    for k in variants.TABLE_VI:
        made_up.scored(study.at_length(k, "no-coverage"), 30)
    for name in variants.TABLE_V[1:]:
        made_up.scored(study.on_test(name), 34, empty=0.5 * (name == "no-all"))
    for name, level in {"lead": 30, "nn-se": 32, "uni-aes": 31, "bi-aes": 34}.items():
        made_up.scored(study.on_aes_test(name), level)
    made_up.probed(np.random.default_rng(0).random((3, 60)))
    plan.plan(study, ["aes"])[0].perform(0)
    report.write(made_up.results(), study.out, study.out)
    report.write_examples(made_up.results(), study)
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
        assert (row["ROUGE-1"], row["ROUGE-1 remark"], row["Less DEATS"]) == ("", "flagged", "")
    assert table(out, "table-II")["DEATS"]["ROUGE-1 remark"] == "not run"
    page = (out / "report.html").read_text("utf-8")
    assert "50% of the test summaries of no-all-seed0 are empty" in page
    assert "flagged: its validation loss diverged, to inf" in page and "no --duc was given" in page


@pytest.mark.parametrize("empty", [0, 0.9])
def test_a_paper_preset_that_writes_no_words_yet_has_its_score_in_a_note(made_up, empty):
    study = made_up.study
    made_up.scored(DecodingJob(study.run("paper-preset"), study.sample), 12, empty=empty)
    recipes = training.section(made_up.results()).exhibits[1]
    assert (recipes.rows[-1][2].value is None) == bool(empty)
    assert recipes.notes[-1].endswith("it scores 12.00 / 12.00 / 12.00.") == bool(empty)


def test_a_length_is_not_held_to_100_as_a_percentage_is(made_up):
    made_up.scored(made_up.study.at_length(20), 35, tokens=150)
    _, by_length, by_variant = repetition.section(made_up.results()).exhibits
    for row in by_length.rows[variants.TABLE_IV.index(20)], by_variant.rows[0]:
        assert row[-1].value == Interval(150, 150, 150)


def test_samples_of_100_swing_as_their_standard_error_says(out):
    row = table(out, "samples")["DEATS"]
    width = float(row["ROUGE-1 F1 high"]) - float(row["ROUGE-1 F1 low"])
    assert width == pytest.approx(2 * 1.96 * np.hypot(np.arange(20).std(), 1) / 10, rel=0.1)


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


def test_the_pages_stand_alone_and_only_the_examples_show_an_article_as_text(out):
    for name, images in {"report.html": 4, "examples.html": 1}.items():
        page = BeautifulSoup((out / name).read_bytes(), "html.parser")
        assert not page.select("script, link")
        assert ("<script>alert(1)</script> costs" in page.text) == (name == "examples.html")
        assert [image["src"][:15] for image in page.select("img")] == ["data:image/png;"] * images
    assert len(list(out.glob("figures/*.png"))) == len(list(out.glob("figures/*.pdf"))) == 5


def test_the_results_pages_and_the_units_have_no_article_and_no_local_path(out):
    text = "".join((out / name).read_text("utf-8") for name in ("results.md", "results/details.md"))
    stored = "".join(map(repr, units.find(out)))
    assert not any(words in text + stored for words in ("alert", "=1+1", str(out.parent)))
    page = BeautifulSoup(MarkdownIt("gfm-like", {"linkify": False}).render(text), "html.parser")
    shown = {out / image["src"] for image in page.select("img")}
    assert shown == set(out.glob("results/*.png")) and out / "results" / "figure-3.png" not in shown
    assert len(page.select("table")) >= 20


def test_variants_csv_has_a_row_for_each_run(out):
    with (out / "results" / "variants.csv").open(encoding="utf-8") as file:
        rows = {row["variant"]: row for row in csv.DictReader(file)}
    deats = rows["deats"]
    assert (deats["seed"], deats["steps"], deats["optimizer"]) == ("0", "500", "adam")
    assert (deats["repeated_trigrams"], deats["unk"]) == ("5.00", "0.00")
    assert deats["rouge1"] == f"{float(table(out, 'table-I')['DEATS']['ROUGE-1']):.2f}"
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
    out = shutil.copytree(STORED / "reproduction", tmp_path / "moved")
    study = Study(out=out, corpus=Corpus(STORED / "corpus"), preset="tiny")
    results = Results(study.design, units.merge(packing.pack(study)))
    assert not plan.plan(study, ["fig3"])
    assert not any(
        "LEAD" in task.name or "count" in task.name for task in plan.plan(study, ["aes"])
    )
    assert (study.settings.secondary_into, study.settings.decay_from) == ("input", 0)
    assert "Zoë won the cup." in DecodingJob(study.lead, study.test).texts()[0]
    lead = deats_tables.section(results).exhibits[0].rows[0]
    assert (lead[0], lead[1].ours) == ("LEAD-3", "66.67")
    assert aes_tables.section(results).exhibits[0].rows[0][1].ours == "4"
    assert results.of("deats", "probe")["alpha"][0, 0, 1, :2].tolist() == [0.25, 0.75]
    assert "66.67" in report.write(results, out, out).read_text("utf-8")


def test_on_another_corpus_a_quoted_figure_names_its_own(tmp_path):
    study = Study(out=tmp_path, corpus=Corpus(STORED / "corpus"), preset="tiny")
    report.write(Results(study.design, {}), tmp_path, tmp_path)
    text = (tmp_path / "results.md").read_text("utf-8")
    for quoted in ("CNN/Daily Mail: 40.85", "DUC 2004: 29.91", "CNN: 47.83"):
        assert f"quoted for {quoted}" in text
    assert "quoted:" not in text
