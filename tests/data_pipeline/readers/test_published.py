"""The corpora in the forms in which they were published."""

import hashlib
import io
import tarfile
import zipfile

import pytest

from data_pipeline.documents import Document
from data_pipeline.errors import InputWarning, UserError
from data_pipeline.readers import read_word_list
from data_pipeline.text import tokenize, tokenize_summary

STORY = """\
Oslo (Wire) -- The ferry isn't late, "for once."

Ada's crew cheered

@highlight

Ferry on time

@highlight

Crew cheers
"""
TOKENIZED = STORY.replace("(Wire)", "-LRB- Wire -RRB-").replace("'s", " 's")
TOKENIZED = TOKENIZED.replace('isn\'t late, "for once."', "is n't late , `` for once . ''")
LOWERED = "oslo -lrb- wire -rrb- -- the ferry is n't late , `` for once . '' ada 's crew cheered ."
TAGGED = "<s> ferry on time . </s> <s> crew cheers . </s>"


def chunk(**features):
    """One record of a `.bin` file."""

    def field(number, data):
        size = bytes([len(data)] if len(data) < 128 else [len(data) & 127 | 128, len(data) >> 7])
        return bytes([number << 3 | 2]) + size + data

    entries = (
        field(1, field(1, name.encode()) + field(2, field(1, field(1, text.encode()))))
        for name, text in features.items()
    )
    example = field(1, b"".join(entries))
    return len(example).to_bytes(8, "little") + example


def tar(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return data.getvalue()


def story_name(url):
    return hashlib.sha1(url.encode()).hexdigest() + ".story"


@pytest.mark.parametrize(
    "contents",
    [
        {"a.story": STORY},
        {"a.story": STORY.replace("\n", "\r").encode("utf-16")},
        {"a.story": TOKENIZED},
        {"a.bin": chunk(article=LOWERED, abstract=TAGGED)},
        {"a.zip": zipped({"a.story": STORY, "__MACOSX/._a.story": "\0"})},
        {"a.source": LOWERED, "a.target": "ferry on time . crew cheers .\n\n"},
        {"src-a.txt": LOWERED, "tgt-a.txt": TAGGED},
        {"a.txt.src": LOWERED, "a.txt.tgt.tagged": TAGGED.replace("s>", "t>")},
    ],
    ids=lambda contents: next(iter(contents)),
)
def test_every_form_of_a_story_gives_the_same_tokens(tmp_path, write, corpus, contents):
    for name, content in contents.items():
        write(name, content)
    (document,) = corpus(tmp_path)
    assert [" ".join(sentence) for sentence in tokenize(document.article).sentences] == [
        'oslo ( wire ) -- the ferry is n\'t late , " for once . "',
        "ada 's crew cheered .",
    ]
    assert tokenize_summary(document.references[0]).sentences == [
        ["ferry", "on", "time", "."],
        ["crew", "cheers", "."],
    ]


def test_url_lists_split_the_published_archives(tmp_path, write, corpus):
    write("cnn_stories.tgz", tar({f"./cnn/stories/{story_name('http://a')}": STORY}))
    members = {f"dailymail/stories/{name}": STORY for name in (story_name("http://b"), "x.story")}
    write("dailymail_stories.tgz", tar(members))
    write("all_train.txt", "http://a\r\n")
    write("all_val.txt", "http://b\n")
    with pytest.warns(InputWarning, match=": 1 .*tgz.dailymail.stories.x"):
        found = corpus(tmp_path)
    assert [(d.publisher, d.split) for d in found] == [("cnn", "train"), ("dm", "validation")]


def test_url_lists_may_lie_elsewhere(tmp_path, write, corpus, refusal):
    stories = write(f"stories/{story_name('http://a')}", STORY).parent
    lists = write("lists/all_test.txt", "http://a").parent
    assert corpus(stories)[0].split is None
    assert corpus(stories, url_lists=str(lists))[0].split == "test"
    assert "`url_lists=" in refusal(stories, url_lists=str(stories))


def test_a_story_named_for_a_train_is_in_no_split(write, corpus):
    assert corpus(write("train delayed.story", STORY))[0].split is None


@pytest.mark.parametrize(("suffix", "pack"), [("tgz", tar), ("zip", zipped)])
def test_an_archive_writes_nothing_outside(tmp_path, write, refusal, monkeypatch, suffix, pack):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    for name in ("../../out.story", str(tmp_path / "out.story")):
        assert repr(name) in refusal(write(f"a.{suffix}", pack({name: STORY})))
    assert not list(tmp_path.rglob("out.story"))
    assert not list(scratch.iterdir())


def test_a_link_in_a_tar_is_refused(write, refusal):
    link = tarfile.TarInfo("a.story")
    link.type, link.linkname = tarfile.SYMTYPE, "../b.story"
    assert "'a.story'" in refusal(write("a.tar", link.tobuf() + bytes(1024)))


def test_a_member_without_a_name_is_refused(write, refusal):
    data = zipped({"a.story": STORY}).replace(b"a.story", bytes(7))
    assert "a.zip" in refusal(write("a.zip", data))


@pytest.mark.parametrize(("suffix", "pack"), [("tar.gz", tar), ("zip", zipped)])
def test_a_torn_or_swollen_archive_is_refused(write, refusal, suffix, pack):
    assert f"a.{suffix}" in refusal(write(f"a.{suffix}", pack({"a.story": STORY})[:-60]))
    assert " 100 " in refusal(write(f"b.{suffix}", pack({"a.story": " " * 10**7})))


def test_chunks_are_not_read_twice(tmp_path, write, corpus):
    record = chunk(article=LOWERED, abstract=TAGGED)
    for name in ("val.bin", "chunked/val_000.bin"):
        write(name, record * 2)
    write("vocab", "the 5\n")
    with pytest.warns(InputWarning, match=r": 1 .*val\.bin"):
        assert [document.split for document in corpus(tmp_path)] == ["validation"] * 2


@pytest.mark.parametrize(
    "second", [chunk(article="a", abstract="b")[:-1], chunk(text="a"), b"not a record"]
)
def test_a_bad_record_is_named(write, refusal, second):
    assert "a.bin record 2" in refusal(write("a.bin", chunk(article="a", abstract="b") + second))


def test_a_word_list_keeps_spaces_inside_words(write):
    assert read_word_list(write("a", "the 500\r\n2 1/2 124\r\n7 3\r\n")) == ["the", "2 1/2", "7"]
    assert read_word_list(write("b", "the\n7\nroute 66\n")) == ["the", "7", "route 66"]
    with pytest.raises(UserError, match="line 3"):
        read_word_list(write("c", "the 5\nof 4\nan"))


def test_parallel_files_must_pair_up(tmp_path, write, refusal):
    write("test.source", "A b.\nC d.\n")
    assert "test.source" in refusal(tmp_path)
    write("test.target", "A\n")
    assert all(each in refusal(tmp_path) for each in ("test.target", "line 2"))


LABELLED = """\
http://web.archive.org/web/1id_/http://www.dailymail.co.uk/news/cnn-ferry.html

@entity1 sailed to @entity12\t\t\t1
it rained . then it stopped\t\t\t2
\u200b\t\t\t1
nobody minded\t\t\t0

@entity1 *reaches* **land**

@entity1:Ada Lund
@entity12:Oslo: East
"""


def test_labelled_summaries_get_their_names_back(tmp_path, write, corpus):
    write("training/a.summary", LABELLED)
    article = "Ada Lund sailed to Oslo: East\nit rained . then it stopped\nnobody minded"
    assert corpus(tmp_path) == [
        Document("a", article, ("Ada Lund reaches land",), "dm", "train", (1, 0, 0))
    ]


def test_a_missing_label_or_name_is_reported(write, corpus, refusal):
    assert "sentence 2 ends in" in refusal(write("a.summary", LABELLED.replace("\t\t\t2", " 2")))
    with pytest.warns(InputWarning, match="@entity"):
        corpus(write("b.summary", LABELLED.replace("@entity1:Ada Lund\n", "")))


AP = "<DOC>\n<DOCNO> APW19981001.0001 </DOCNO>\n<TEXT>\nThe ferry \nwas late. \n</TEXT>\n</DOC>\n"
NYT = """<DOC><HEADLINE>FERRY &LR;</HEADLINE>
<TEXT>
<P>
   Lund &AMP; Sons sold
the ferry. &QL;
</P>
<P>
It was old &MD; very.
</P>
</TEXT><TRAILER>NYT-10-02-98</TRAILER></DOC>"""


def test_nist_rows_are_a_set_and_an_article(tmp_path, write, corpus, refusal):
    rows = [("30001", "APW19981001.0001"), ("30002", "APW19981001.0001")]
    rows.append(("30002", "NYT19981002.0002"))
    for number, name in rows:
        write(f"docs/d{number}t/{name}", AP if name[0] == "A" else NYT)
        for writer in "ABCD":
            write(f"eval/models/1/D{number}.P.10.T.{writer}.{name}", f" {number}\n{writer} ")
    write("eval/peers/1/D30001.P.10.T.6.APW19981001.0001", "A system's headline")
    with pytest.warns(InputWarning, match="skipped the others: 1"):
        found = corpus(tmp_path)
    texts = ["The ferry was late."] * 2 + ["Lund & Sons sold the ferry.\n\nIt was old -- very."]
    assert found == [
        Document(f"D{n}.{name}", text, tuple(f"{n} {w}" for w in "ABCD"), "duc2004", "test")
        for (n, name), text in zip(rows, texts, strict=True)
    ]
    assert refusal(tmp_path / "docs").startswith(str(tmp_path / "docs" / "d3"))


def test_rush_layout_is_duc_only_with_four_references(tmp_path, write, corpus):
    write("input.txt", "the ferry was late .\n")
    write("task1_ref0.txt", "Late 0\n")
    assert corpus(tmp_path)[0].publisher == ""
    for i in (1, 2, 3):
        write(f"task1_ref{i}.txt", f"Late {i}\n")
    references = ("Late 0", "Late 1", "Late 2", "Late 3")
    assert corpus(tmp_path) == [
        Document(
            "input.txt:1", "the ferry was late .", references, "duc2004-first-sentences", "test"
        )
    ]


@pytest.mark.parametrize(
    ("folder", "count", "references"),
    [
        ("formats/story", 52, 1),
        ("formats/story_tokenized", 4, 1),
        ("formats/bin", 227, 1),
        ("formats/neuralsum", 70, 1),
        ("formats/duc_nist", 10, 4),
        ("duc2004", 500, 4),
    ],
)
def test_the_real_files_are_read_whole_and_clean(real_data, corpus, folder, count, references):
    found = corpus(real_data / folder)
    assert len({document.id for document in found}) == count
    for document in found:
        assert len(document.references) == references
        for text in (document.article, *document.references):
            assert text
            assert not any(mark in text for mark in ("@highlight", "@entity", "<s>", "<DOC"))
        if document.labels:
            sentences = tokenize(document.article, sentence_per_line=True).sentences
            assert len(sentences) == len(document.labels)
