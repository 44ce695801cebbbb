"""E-mail and subtitles."""

from email.message import EmailMessage

import pytest

FIRST = "The café on the bridge closed on Monday, after engineers found cracks in two of its piers."
SECOND = "A ferry starts next week."
QUOTED = "Is the bridge open?"


def mail(body, subtype="plain", **encoding):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.com", "Re: Is the café open?"
    message.set_content(body, subtype, **encoding)
    message.add_attachment("Not this.", filename="notes.txt")
    return bytes(message)


def with_an_empty_plain_part():
    message = EmailMessage()
    message.set_content(" ")
    message.add_alternative(f"<p>{FIRST}</p><p>{SECOND}</p>", "html")
    return bytes(message)


def forwarded_as_an_attachment():
    message, inner = EmailMessage(), EmailMessage()
    inner.set_content(f"{FIRST} {SECOND}")
    message.set_content("FYI")
    message.add_attachment(inner)
    return bytes(message)


FLOWED = "Content-Type: text/plain; format=flowed; DelSp={}\r\n\r\n{} \r\n{}\r\n" + SECOND
REPLY = f"Hi Bo,\n\n{FIRST}\n\n{SECOND}\n\nOn 4 May 2020, Bo wrote:\n> {QUOTED}\n"
VTT = f"""WEBVTT

NOTE not spoken

00:01.000 --> 00:04.000 align:start
{FIRST[:22]}
<i>{FIRST[23:]}</i>

00:04.000 --> 00:06.000
{FIRST[23:]}
{SECOND}
"""
SRT = f"""1
00:00:01,000 --> 00:00:04,000
{{\\an8}}{FIRST[:22]}
<i>{FIRST[23:]}</i>

2
00:00:04,000 --> 00:00:06,000
- {SECOND}
"""
FORMS = {
    "plain.eml": mail(REPLY),
    "base64.eml": mail(REPLY, charset="iso-8859-1", cte="base64"),
    "html.eml": mail(f"<p>{FIRST}</p>{SECOND}<br><blockquote>{QUOTED}</blockquote>", "html"),
    "undeclared.eml": f"From: Ann\r\n\r\n{REPLY}",
    "notepad.eml": f"From: Ann\r\n\r\n{REPLY}".encode("utf-8-sig"),
    "empty.eml": with_an_empty_plain_part(),
    "attached.eml": forwarded_as_an_attachment(),
    "flowed.eml": FLOWED.format("no", FIRST[:32], FIRST[33:]),
    "delsp.eml": FLOWED.format("Yes", FIRST[:35], FIRST[35:]),
    "rolling.vtt": VTT,
    "windows.vtt": VTT.replace("\n", "\r\n").encode("utf-8-sig"),
    "film.srt": SRT,
    "wide.srt": SRT.encode("utf-16"),
    "padded.srt": SRT.replace("\n", " \n"),
    "mac.eml": f"From: Ann\n\n{REPLY}".replace("\n", "\r"),
    "unnamed": SRT,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sentences(prose, name):
    assert prose(name, FORMS[name]) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("us-ascii", "utf-8"), ("iso-8859-1", "cp1252"), ("iso-8859-1", "utf-8"), ("x-no", "utf-8")],
)
def test_a_mislabelled_mail_is_not_garbled(prose, declared, actual):
    text = "The café is “shut”."
    content = f"Content-Type: text/plain; charset={declared}\n\n{text}".encode(actual)
    assert prose("a.eml", content) == [text]


def cues(*texts):
    return "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n{text}\n" for text in texts)


@pytest.mark.parametrize(
    ("texts", "turns"),
    [
        (
            ["<v Ann>Salt &amp; frost", "<v Ann>did it.", "Bo: No."],
            "Ann: Salt & frost did it.|Bo: No.",
        ),
        (["<v Ann>It is\nshut.</v>\n<v.loud Bo>It is not.</v>"], "Ann: It is shut.|Bo: It is not."),
        (["<v Ann>It is shut.</v> <v Bo>No.</v>"], "Ann: It is shut.|Bo: No."),
        (["<v Ann>It is shut.</v>", "It is not."], "Ann: It is shut.|It is not."),
        (["- Ann: It is shut.\n- It is not."], "Ann: It is shut.|It is not."),
        (["<i>If</i> x < 3 and y > 2 or a<b and c>d"], "If x < 3 and y > 2 or a<b and c>d"),
        (["It is four", "four", "four", "-5 degrees"], "It is four four four -5 degrees"),
        ([" \nso<00:00:01.200><c> it is</c>", "so it is\n ", "so it is\nshut"], "so it is shut"),
    ],
)
def test_cues_keep_their_words_and_their_speakers(write, articles, texts, turns):
    assert articles(write("a.vtt", cues(*texts)))[0] == {"a.vtt": turns.replace("|", "\n\n")}


@pytest.mark.parametrize(
    ("name", "content", "missing"),
    [
        ("a.eml", "Just some words.", "headers"),
        ("a.eml", "Subject: Hello\n\n", "prose"),
        ("a.vtt", "Just some words.", "cues"),
        ("a.srt", "Just some words.", "cues"),
    ],
)
def test_an_unreadable_file_is_named_with_what_it_lacks(write, articles, name, content, missing):
    found, (error,) = articles(path := write(name, content))
    assert not found and error.startswith(str(path)) and missing in error
