"""The words of an e-mail, or of a recording's subtitles."""

import codecs
import email
import email.policy
import html
import itertools
import re
from collections.abc import Iterator
from typing import Any

from data_pipeline.errors import UserError
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import File
from data_pipeline.readers.markup import check_markup, decoded, visible_text

SUBTITLES_START = rb"WEBVTT|\d+\s+\d+:\d\d:\d\d,\d+ -->"
_FLOWED = re.compile(r"(?<=[^\s>])(?<!^--)( *) \r?\n(?:>++ ?)?(?=.*\S)", re.MULTILINE)
_TIMING = r" ?[\d:.,]++ ?--> ?\d.*+\n"
_CUE = re.compile(rf"^{_TIMING}(?: \n)?((?:(?!(?:\d++ ?\n)?{_TIMING}) ?\S.*+\n)*+)", re.MULTILINE)
_STYLE = re.compile(
    r"</?(?:[biucv](?:\.[\w.-]++)?|ruby|(?:font|lang)\b[^<>]*+|[\d:.]{9,12})>|\{\\[^{}]{0,80}\}"
)
# A voice's tag, a name, or the mark of a change of speaker.
_SPEAKER = re.compile(
    r"<v(?:\.[\w.-]++)? ([^<>\n]++)>|^(?:>> ?|- ?)?([A-Z][\w .'’-]{0,40}): |^(?:>> ?|- ?(?![ \d]))",
    re.MULTILINE,
)


def mail(file: File) -> str:
    """The subject and the body, with any attached messages and without other attachments."""
    data = file.data().removeprefix(codecs.BOM_UTF8).lstrip()
    message = email.message_from_bytes(data)  # a newer policy takes quadratic time over a header
    if not message.keys():
        raise UserError(f"{file} has no headers: expected an e-mail")
    subject = " ".join(str(message.get("Subject", ""))[:1000].split())
    body, subject = _body(message, file), email.policy.default.header_factory("Subject", subject)
    return f"Subject: {subject}\n\n{body}" if subject and body else body


def _body(part: Any, file: File) -> str:
    kind = part.get_content_type()
    if part.is_multipart():
        texts = list(filter(None, (_body(inner, file) for inner in part.get_payload())))
        # A mail program shows the last of several forms.
        return "\n\n".join(texts[-1:] if kind == "multipart/alternative" else texts)
    if kind not in ("text/plain", "text/html") or part.get_content_disposition() == "attachment":
        return ""
    text = decoded(part.get_payload(decode=True), part.get_content_charset(), file)
    if kind == "text/html":
        return visible_text(check_markup(text, "<", str(file)))
    if str(part.get_param("format")).lower() == "flowed":
        text = _FLOWED.sub(r"\1" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text.strip()


def subtitles(file: File) -> str:
    """The cues' words as running text, with a paragraph for each turn."""
    text = file.text()
    check_length(len(text), str(file))
    if not (cues := _CUE.findall(re.sub(r"[^\S\n]++", " ", "\n".join(text.splitlines()) + "\n"))):
        raise UserError(f"{file} has no cues: expected subtitles")
    turns: list[list[str]] = [[]]
    speaker, previous = None, ""
    for name, line in _lines(cues):
        if name is not None and (not name or name != speaker):
            turns.append([f"{name}:"] if name else [])
            speaker, previous = name, ""
        if line != previous or len(line.split()) < 3:  # rolling captions repeat each line
            turns[-1].append(line)
        previous = line
    return "\n\n".join(" ".join(turn) for turn in turns if turn)


def _lines(cues: list[str]) -> Iterator[tuple[str | None, str]]:
    """Each line, after the name of whoever starts to speak with it, which may be empty."""
    for before, cue in itertools.pairwise(["", *cues]):
        ended = before.endswith((".</v>\n", "?</v>\n", "!</v>\n"))
        opening, *rest = _SPEAKER.split(_STYLE.sub("", cue).replace("&gt;&gt;", ">>"))
        turns = [(rest[i] or rest[i + 1] or "", rest[i + 2]) for i in range(0, len(rest), 3)]
        for name, said in [("" if ended else None, opening), *turns]:
            for i, line in enumerate(filter(str.strip, html.unescape(said).split("\n"))):
                yield None if i else name, line.strip()
