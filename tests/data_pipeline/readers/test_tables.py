import bz2
import csv
import gzip
import io
import json
import lzma
import warnings

import pyarrow.parquet
import pytest

from data_pipeline import files
from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning

ROWS = [
    {
        "id": "a",
        "article": 'José paid €5, "gladly".\n\nHe left.',
        "highlights": "José pays\nHe goes",
    },
    {"id": "b", "article": "The ferry is late; nobody minds.", "highlights": "Ferry late"},
]
DOCUMENTS = [Document(row["id"], row["article"], (row["highlights"],)) for row in ROWS]


def json_lines(rows=ROWS):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def delimited(delimiter=",", line_end="\n"):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=line_end, quoting=csv.QUOTE_ALL)
    writer.writerows([ROWS[0], *(row.values() for row in ROWS)])
    return text.getvalue()


FORMS = {
    "rows.jsonl": json_lines(),
    "crlf.jsonl": json_lines().replace("\n", "\r\n\r\n"),
    "cr.JSONL": json_lines().replace("\n", "\r"),
    "hugging face.json": json_lines(),
    "list.json": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "list.jsonl": json.dumps(ROWS),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}),
    "pandas.json": json.dumps({key: dict(enumerate(r[key] for r in ROWS)) for key in ROWS[0]}),
    "commas.csv": delimited(),
    "semicolons.csv": delimited(";", "\r\n"),
    "old mac.csv": delimited(",", "\r"),
    "tabs.tsv": delimited("\t"),
    "titled.csv": 'Article\n"Exported, Monday",,\n\n' + delimited() + ",,\n\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FORMS)
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_every_form_and_encoding_gives_the_same_documents(write, corpus, name, encoding):
    assert corpus(write(name, FORMS[name].encode(encoding))) == DOCUMENTS


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file_is_read_and_a_torn_one_refused(write, corpus, refusal, suffix, module):
    data = module.compress(json_lines().encode())
    assert corpus(write(f"rows.jsonl.{suffix}", data)) == DOCUMENTS
    assert f"torn.jsonl.{suffix}" in refusal(write(f"torn.jsonl.{suffix}", data[:-20]))


def test_lines_are_whole_across_blocks(write, corpus, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", 29)  # inside the first "é"
    assert corpus(write("rows.jsonl", json_lines())) == DOCUMENTS


def test_a_hugging_face_export_is_read_without_its_notes(tmp_path, write, corpus, recwarn):
    write("README.md", "A card")
    write("dataset_infos.json", "{}")
    for split in ("train", "validation"):
        path = write(f"3.0.0/{split}-00000-of-00001.parquet", "")
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(ROWS), path)
    found = corpus(tmp_path)
    assert [document.split for document in found] == ["train"] * 2 + ["validation"] * 2
    assert [document.article for document in found] == [row["article"] for row in ROWS] * 2
    assert not recwarn


def test_splits_come_from_names_of_files_and_folders(tmp_path, write, corpus):
    for name in ["train-1", "train-0", "news.dev", "test/latest"]:
        write(f"{name}.jsonl", json_lines([{"text": name, "summary": "s"}]))
    assert [(document.id, document.split) for document in corpus(tmp_path)] == [
        ("news.dev.jsonl:1", "validation"),
        ("test/latest.jsonl:1", "test"),
        ("train-0.jsonl:1", "train"),
        ("train-1.jsonl:1", "train"),
    ]


def test_splits_come_from_a_column_or_from_keys(write, corpus):
    by_column = write("a.csv", "text,summary,Split\nA b.,A,val\nC d.,C,TEST\n")
    by_key = write("b.json", json.dumps({"val": ROWS[:1], "test": ROWS[1:]}))
    for path in (by_column, by_key):
        assert [document.split for document in corpus(path)] == ["validation", "test"]


def test_files_with_and_without_a_split_are_not_mixed(tmp_path, write, refusal):
    for name in ("train", "extra"):
        write(f"{name}.csv", "text,summary\nA b.,A\n")
    assert "extra.csv:1 in none" in refusal(tmp_path)


def test_files_of_another_format_are_named(tmp_path, write, corpus):
    write("rows.jsonl", json_lines())
    write("more.csv", delimited())
    with pytest.warns(InputWarning, match=r"skipped the others: 1 .*more\.csv"):
        assert corpus(tmp_path) == DOCUMENTS


def test_flags_name_unusual_columns(write, corpus, refusal):
    path = write("rows.csv", "Field Report;Gist\nA b.;A\n")
    assert all(each in refusal(path) for each in ("'Field Report', 'Gist'", "`article_column`"))
    assert "`highlights_column`" in refusal(path, article_column="field_report")
    (document,) = corpus(path, article_column="field_report", highlights_column="GIST")
    assert (document.article, document.references) == ("A b.", ("A",))


def test_a_choice_between_usual_columns_is_announced(write, corpus):
    with pytest.warns(InputWarning, match="'Body' and 'Source'"):
        (document,) = corpus(write("rows.csv", "Source,Body,Summary\nAP,A b.,A\n"))
    assert document.article == "A b."


def test_a_full_text_goes_before_its_source(write, corpus):
    with pytest.warns(InputWarning, match="'full_text' and 'source'.*`article_column`"):
        (document,) = corpus(write("rows.csv", "source,full_text,summary\nBBC,A b.,A\n"))
    assert document.article == "A b."


@pytest.mark.parametrize(
    ("content", "column", "flag"),
    [
        ("source,report,summary\nBBC,The ferry sank.,The ferry is lost\n", "source", "article"),
        ("text,target,report\nThe ferry sank at noon.,1,Ferry sinks\n", "target", "highlights"),
    ],
)
def test_a_usual_name_over_mere_labels_is_doubted(write, corpus, content, column, flag):
    path = write("rows.csv", content)
    with pytest.warns(InputWarning, match=f"read '{column}' .* 'report' .*`{flag}_column`"):
        corpus(path)
    with warnings.catch_warnings(action="error"):
        assert len(corpus(path, **{f"{flag}_column": column})) == 1


def test_tags_part_a_summary_and_stay_in_an_article(write, corpus):
    row = {"text": "A <s> b.", "references": ["<t> A . </t> <t> B . </t>", "A<q>B", " A <b> "]}
    (document,) = corpus(write("rows.jsonl", json_lines([row])))
    assert (document.article, document.references) == ("A <s> b.", ("A .\nB .", "A\nB", " A <b> "))


@pytest.mark.parametrize(
    ("row", "article", "references"),
    [
        ({"text": ["A b", "C d"], "summary": ["E f", "G"]}, "A b\n\nC d", ("E f\nG",)),
        ({"text": ["A", "b", "."], "references": ["E f", "G"]}, "A b .", ("E f", "G")),
    ],
)
def test_lists_hold_sentences_words_or_references(write, corpus, row, article, references):
    (document,) = corpus(write("rows.jsonl", json_lines([row])))
    assert (document.article, document.references) == (article, references)


def test_an_empty_article_is_a_row(write, corpus):
    path = write("rows.jsonl", json_lines([{"article": None, "highlights": "A"}, *ROWS]))
    assert corpus(path) == [Document("rows.jsonl:1", "", ("A",)), *DOCUMENTS]


def test_half_a_character_is_replaced_and_reported(write, corpus):
    with pytest.warns(InputWarning, match="rows.jsonl:1"):
        (document,) = corpus(write("rows.jsonl", r'{"text": "Hi \ud83d", "summary": "Hi"}'))
    assert document.article == "Hi \ufffd"


def test_a_cell_may_hold_a_megabyte(write, corpus):
    text = "word " * 200_000
    assert corpus(write("rows.csv", f"text,summary\n{text},A\n"))[0].article == text


def test_an_unquoted_tsv_keeps_its_quotation_marks(write, corpus):
    (document,) = corpus(write("rows.tsv", 'text\tsummary\n"No," she said.\t"No"\n'))
    assert (document.article, document.references) == ('"No," she said.', ('"No"',))


INCHES = 'text\tsummary\nOne.\tA\n"Two.\tB\nThree.\tC\nFour is 55"\tD\n'


def test_a_quote_and_an_inch_sign_swallow_no_rows_of_a_tsv(write, corpus):
    with pytest.warns(InputWarning, match="rows.tsv line 3 .* as rows"):
        found = corpus(write("rows.tsv", INCHES))
    assert [each.article for each in found] == ["One.", '"Two.', "Three.", 'Four is 55"']


def test_the_inch_sign_may_be_in_another_column(write, corpus):
    with pytest.warns(InputWarning, match="rows.tsv line 2 .* as rows"):
        found = corpus(write("rows.tsv", 'text\tsummary\n"One.\tA\nTwo.\tIt is 55"\n'))
    assert [each.references for each in found] == [("A",), ('It is 55"',)]


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_csv_keeps_its_standard_reading_and_the_line_is_named(write, corpus, delimiter):
    with pytest.warns(InputWarning, match="rows.csv line 3 "):
        assert len(corpus(write("rows.csv", INCHES.replace("\t", delimiter)))) == 2


@pytest.mark.filterwarnings("error")
def test_one_plainly_quoted_cell_settles_how_the_others_are_read(write, corpus):
    found = corpus(write("rows.tsv", INCHES + '"Five.\nSix."\tE\n'))
    assert [each.references for each in found] == [("A",), ("D",), ("E",)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", json_lines()[:-9], "line 2 "),
        ("a.jsonl", json_lines() + "\n[1]", "line 4 holds [1]"),
        ("a.jsonl", '{"text": 5, "summary": "A"}', "line 1: 'text' holds 5"),
        ("a.jsonl", "[" * 100_000, "nesting"),
        ("a.jsonl", "", "examples"),
        ("a.jsonl", '{"text": "A b.", "summary": ""}', "examples"),
        ("a.jsonl", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("a.json", '{"text": ["A b.", "C d."], "summary": ["A", "C"]}', "['text', 'summary']"),
        ("a.csv", "text,summary\nA,B\nOne, two,Three\n", "line 3 has 3 cells"),
        ("a.csv", "text,summary\nA,B\nOne\n", "line 3 has 1 cells"),
        ("a.csv", 'text,summary\n"A\nB",C\n"One', "line 4 "),
        ("a.csv", "text,Text,summary\nA,B,C\n", "2 columns named 'text'"),
        ("a.csv", "text,summary,split\nA,B,later\n", "'later'"),
        ("a.parquet", "PAR1", "Parquet"),
        ("a.txt", "Just prose.", ".jsonl"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_place(write, refusal, name, content, cause):
    path = write(name, content)
    message = refusal(path)
    assert message.startswith(str(path))
    assert cause in message


def test_a_swollen_file_is_refused_before_its_first_row(write, articles):
    rows = json_lines([{"text": "word " * 200}]).encode() * 11_000
    found, (error,) = articles(write("rows.jsonl.gz", gzip.compress(rows)))
    assert not found and "rows.jsonl.gz" in error and "100" in error


@pytest.mark.parametrize(
    ("cell", "summary"),
    [
        (str(["One, two.", "It's\xa0three."]), "One, two.\nIt's\xa0three."),
        ("['One, two.'\n 'Then three.']", "One, two.\nThen three."),
        (json.dumps(["One 🙂.", "Then two."]), "One 🙂.\nThen two."),
        ("['Tis] the season ['n' more]", "['Tis] the season ['n' more]"),
        ("[1, 2]", "[1, 2]"),
    ],
)
def test_a_list_that_was_saved_in_a_cell_is_read_as_a_list(write, corpus, cell, summary):
    csv.writer(text := io.StringIO()).writerows([["text", "summary"], ["['A b.', 'C d.']", cell]])
    (document,) = corpus(write("rows.csv", text.getvalue()), highlights_list="sentences")
    assert (document.article, document.references) == ("A b.\n\nC d.", (summary,))


def test_parquet_may_hold_what_python_cannot(tmp_path, corpus):
    moments = pyarrow.array([1, 2], pyarrow.timestamp("ns"))
    table = pyarrow.Table.from_pylist(ROWS).append_column("seen", moments)
    table = table.append_column("log", pyarrow.StructArray.from_arrays([moments], ["at"]))
    table = table.append_column("until", pyarrow.array([2**31 - 1] * 2, pyarrow.date32()))
    pyarrow.parquet.write_table(table, path := tmp_path / "rows.parquet")
    assert corpus(path) == DOCUMENTS
    pyarrow.parquet.write_table(table.set_column(0, "id", moments), path)
    assert corpus(path)[1].id == "1970-01-01 00:00:00.000000002"
