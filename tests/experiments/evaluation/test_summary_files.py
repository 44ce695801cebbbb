import json

import pytest

from data_pipeline.errors import InputWarning, UserError
from experiments.evaluation.summary_files import read_summaries


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, name="out.txt", encoding="utf-8"):
        if not isinstance(content, str):
            content = "".join(json.dumps(row) + "\n" for row in content)
        (tmp_path / name).write_bytes(content.encode(encoding))
        return read_summaries(tmp_path / name)

    return write_and_read


def rows(*ids):
    return [{"id": name, "summary": f"about {name}"} for name in ids]


def test_a_plain_line_is_split_into_sentences_and_keeps_its_words(read):
    assert read("Dr. Okoye can't go. The bridge shut\nrain fell . roads shut .\n").sentences() == [
        ["Dr. Okoye can't go.", "The bridge shut"],
        ["rain fell .", "roads shut ."],
    ]


def test_json_sentences_stand_as_they_are(read):
    file = read([{"summary": "Rain fell. Roads shut.\r\nSchools too"}])
    assert file.sentences() == [["Rain fell. Roads shut.", "Schools too"]]


def test_json_summaries_that_nobody_split_get_a_warning(read):
    with pytest.warns(InputWarning, match="lowers ROUGE-L"):
        read([{"summary": "Rain fell. Roads shut."}]).sentences()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.filterwarnings("ignore:.*Windows-1252")
def test_any_usual_encoding_and_line_end_is_read(read, encoding, newline):
    assert read(f"José paid €5{newline}rain", encoding=encoding).texts == ["José paid €5", "rain"]


def test_accents_are_composed_and_only_line_ends_part_rows(read):
    assert read("cafe\u0301\u2028shut\n").texts == ["café\u2028shut"]


def test_rows_pair_by_id_whether_it_is_a_number_or_a_string(read):
    assert read(rows("b", 7)).paired_with(["7", "b"], "corpus").texts == ["about 7", "about b"]


def test_keys_and_ids_match_as_in_a_corpus(read):
    file = read([{"ID": " b", "Summary ": "two"}, {"_id": "é", "SUMMARY": "one"}])
    assert file.paired_with(["e\u0301", "b"], "corpus").texts == ["one", "two"]
    assert read([{"ID": "a", "id": "b", "summary": ""}]).ids == ["b"]


@pytest.mark.parametrize("key", ["doc_id", "articleId"])
def test_an_id_under_another_name_gets_a_warning(read, key):
    with pytest.warns(InputWarning, match=f"'{key}'"):
        read([{"valid": True, key: "a", "summary": "rain"}])


@pytest.mark.parametrize(
    "form", ["<t> {} </t> <t> {} </t>", "<s> {} </s> <s> {} </s>", "{}<q>{}", "{} <n>{}"]
)
def test_tags_are_sentence_breaks_and_no_words(read, form):
    sentences = ["the mill burned", "a <unk> ran . it fell ."]
    tagged = form.format(*sentences)
    assert read(tagged).sentences() == read([{"summary": tagged}]).sentences() == [sentences]


def test_rows_pair_by_position_when_either_side_has_no_ids(read):
    assert read(rows("b", "a")).paired_with([None, None], "corpus").texts == ["about b", "about a"]
    assert read("one\ntwo\n").paired_with(["b", "a"], "corpus").texts == ["one", "two"]


def test_a_blank_line_is_an_empty_summary_but_spare_ones_at_the_end_are_not(read):
    file = read("\ntwo\n\n\n")
    assert file.paired_with([None] * 2, "corpus").texts == ["", "two"]
    assert file.paired_with([None] * 3, "corpus").sentences() == [[""], ["two"], [""]]


@pytest.mark.parametrize(
    ("content", "ids", "message"),
    [
        ("one\ntwo\n", ["a"], "out.txt .*2 .*corpus .*1"),
        ("one\n", ["a", "b"], "out.txt .*1 .*corpus .*2"),
        (rows("a"), ["a", "b"], "out.txt .*1 .*2 .*corpus.*'b'"),
        (rows("a", "b"), ["a"], "^corpus .*1 .*2 .*out.txt.*'b'"),
        (rows("a", "a", "b"), ["a", "b"], "out.txt .*'a' 2"),
    ],
)
def test_unequal_ids_or_counts_are_refused(read, content, ids, message):
    with pytest.raises(UserError, match=message):
        read(content).paired_with(ids, "corpus")


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("\n", "out.txt", "empty"),
        ("a\0b", "out.txt", "binary"),
        ("id,summary\n1,rain\n", "out.csv", "table"),
        ("rain\n", "out.jsonl", "line 1 "),
        ('{"summary": "rain"}\n\n{"summ', "out.txt", "line 3 "),
        ([rows("a")], "out.txt", "line 1 "),
        ([{"text": "rain"}], "out.txt", r"\['text'\].*\"summary\""),
        ([{"summary": None}], "out.txt", 'null.*"summary"'),
        ([*rows("a"), {"summary": "rain"}], "out.txt", 'line 2.*"id"'),
    ],
)
def test_a_file_in_another_form_is_refused_by_name_and_line(read, content, name, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(content, name)


@pytest.mark.parametrize("value", ["[" * 10**5, "1" * 10**4, " " * 10**7 + "1"], ids=len)
def test_a_row_past_a_limit_is_refused_by_its_line(tmp_path, value):
    (path := tmp_path / "a.jsonl").write_text(f'{{"summary": "A."}}\n{{"summary": {value}}}')
    with pytest.raises(UserError, match=r"a\.jsonl line 2 .* the limit"):
        read_summaries(path)
