"""E-mail and subtitles."""

from email.message import EmailMessage

import pytest

FIRST = "The café on the bridge closed on Monday, after engineers found cracks in two of its piers."
SECOND = "A ferry starts next week."
QUOTED = "Is the bridge open?"


def mail(body, subtype="plain", **encoding):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.com", "Re: the bridge"
    message.set_content(body, subtype, **encoding)
    message.add_attachment("Not this.", filename="notes.txt")
    return bytes(message)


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
    "rolling.vtt": VTT,
    "windows.vtt": VTT.replace("\n", "\r\n").encode("utf-8-sig"),
    "film.srt": SRT,
    "wide.srt": SRT.encode("utf-16"),
    "padded.srt": SRT.replace("\n", " \n"),
    "mac.eml": f"From: Ann\n\n{REPLY}".replace("\n", "\r"),
    "unnamed": SRT,
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_words(write, articles, name):
    found, errors = articles(write(name, FORMS[name]))
    assert (found[name].split(), errors) == (f"{FIRST} {SECOND}".split(), [])


def test_cues_become_turns_where_speakers_are_named(write, articles):
    cues = ["<v Ann>Salt &amp; frost", "<v Ann>did it.", "Bo: I see.", "Bo: Go on."]
    text = "WEBVTT\n" + "".join(f"\n00:01.000 --> 00:02.000\n{cue}\n" for cue in cues)
    assert articles(write("a.vtt", text))[0] == {
        "a.vtt": "Ann: Salt & frost did it.\nBo: I see. Go on."
    }


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.eml", "Just some words.", "expected an e-mail"),
        ("a.eml", "Content-Type: text/plain; charset=nonsense\n\nHi", "unknown encoding"),
        ("a.eml", "From: Ann\n\n> Only a quotation.", "has no prose"),
        ("a.vtt", "Just some words.", "cannot be read as .vtt subtitles"),
        ("a.srt", "Just some words.", "cannot be read as .srt subtitles"),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause(write, articles, name, content, cause):
    found, (error,) = articles(path := write(name, content))
    assert not found and error.startswith(str(path)) and cause in error
