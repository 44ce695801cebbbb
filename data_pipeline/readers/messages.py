"""The words of an e-mail, or of a recording's subtitles."""

import codecs
import email
import email.policy
import html
import itertools
import re
from collections.abc import Iterator
from typing import cast

import webvtt
from bs4 import BeautifulSoup

from data_pipeline import files
from data_pipeline.errors import UserError
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import File
from data_pipeline.readers.prose import check_markup
from data_pipeline.structure.mail import own_words

_BLOCKS = ["p", "div", "li", "tr", "h1", "h2", "h3", "h4"]
_SPEAKER = re.compile(r"[A-Z][\w .'’-]{0,40}: ")
_STYLE = re.compile(r"\{\\[^{}]{0,40}\}|^(?:>>|-) ")  # and the mark of a change of speaker


def mail(file: File) -> str:
    """What the sender wrote, without headers, attachments, quoted replies and signature."""
    try:
        data = file.data().removeprefix(codecs.BOM_UTF8).lstrip()
        message = email.message_from_bytes(data, policy=email.policy.default)
        body = message.get_body(("plain", "html")) if message.keys() else None
        if body is None:
            raise UserError(f"{file} has no headers, or no text: expected an e-mail")
        text = body.get_content() if body.get_content_charset() else ""
        text = text or files.decode(
            cast(bytes, body.get_payload(decode=True)), str(file), file.encoding
        )
    except (LookupError, RecursionError) as error:
        raise UserError(f"{file} cannot be read as an e-mail: {error}") from None
    if body.get_content_subtype() == "html":
        text = _visible(check_markup(text, "<", file))
    return own_words(text).strip()


def subtitles(file: File) -> str:
    """The cues' words as running text, with a line for each turn if speakers are named."""
    text = file.text().strip()
    check_length(len(text), str(file))
    kind = "vtt" if text.startswith("WEBVTT") or file.is_named(r".*\.vtt") else "srt"
    lines = [" ".join(line.split()) for line in text.splitlines()]
    try:
        cues = webvtt.from_buffer(lines, format=kind)
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise UserError(f"{file} cannot be read as .{kind} subtitles: {error}") from None
    turns: list[list[str]] = []
    speaker = ""
    for (name, line), _ in itertools.groupby(_lines(cues)):  # rolling captions repeat each line
        if not turns or name not in ("", speaker):
            turns.append([name] if name else [])
            speaker = name
        turns[-1].append(line)
    return "\n".join(" ".join(" ".join(turn).split()) for turn in turns)


def _lines(cues: webvtt.WebVTT) -> Iterator[tuple[str, str]]:
    """Each line of each cue, after the `Name: ` of its speaker if that is given."""
    for cue in cues.captions:
        for line in html.unescape(cue.text).splitlines():
            line = _STYLE.sub("", line.strip())
            if named := _SPEAKER.match(line):
                yield named[0], line[named.end() :]
            elif line:
                yield f"{cue.voice}: " if cue.voice else "", line


def _visible(page: str) -> str:
    soup = BeautifulSoup(" ".join(page.split()), "html.parser")
    for hidden in soup.select("head, style, script, blockquote, .gmail_attr, .gmail_signature"):
        hidden.extract()
    for tag in soup.find_all(_BLOCKS):
        tag.insert(0, "\n\n")
        tag.append("\n\n")
    for tag in soup.find_all("br"):
        tag.append("\n")
    return soup.get_text()
