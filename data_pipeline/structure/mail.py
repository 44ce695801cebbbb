"""Finds the earlier messages that a reply quotes."""

import re

from data_pipeline.structure.cleaning import Span

HEADER = re.compile(
    r"(?=[A-Z])(?i:from|to|cc|bcc|date|sent|subject|re|reply-to|received|return-path|message-id|"
    r"in-reply-to|mime-version|importance|attachments|(?:content|x|list)-[\w-]++):\s"
)
QUOTE_MARKS = re.compile(r"^(?!>>> \w++ ?[=.(])(?:>(?![\d=]| \d) ?)++", re.MULTILINE)
_WROTE = r"^On (?=.{0,60}\d).{0,200}(?:\n.{0,100})?\bwrote: *+\s*+(?=>)"
_QUOTED = re.compile(rf"(?:{_WROTE})?^>.*+", re.MULTILINE)
_OUTLOOK = re.compile(r"^From: .++\s++Sent: ", re.MULTILINE)
_CITING = re.compile(r"^[^>\d@\n]++(?<=:)(?<!wrote:)\s++>", re.MULTILINE)  # "The rule says:"
_PASSED_ON = re.compile(
    r"(?mi)^Subject: (?:re: )*+Fwd?:|^(?:adding|looping) |\b(?:forward(?:ed|ing)|FYI|below)\b"
)
_FEWEST_WORDS = 10  # of a reply that stands alone, unless it says no


def quoted_messages(text: str) -> list[Span]:
    """None unless it is surely a reply, with words of its own that do not point to them."""
    subject = re.search(r"^Subject: (re:)?", text[:3000], re.MULTILINE | re.IGNORECASE)
    outlook = _OUTLOOK.search(text, subject.end()) if subject and subject[1] else None
    if not ((subject and subject[1]) or ("wrote:" in text and re.search(_WROTE, text, re.M))):
        return []
    end = outlook.start() if outlook else len(text)
    own = _QUOTED.sub("", text[:end])
    said = " ".join(line for line in own.split("\n") if not HEADER.match(line))
    slight = len(said.split()) < _FEWEST_WORDS and not re.search(r"(?i)\bnot?\b|n['’]t", said)
    if slight or _PASSED_ON.search(own) or _CITING.search(text):
        return []
    return [*(quoted.span() for quoted in _QUOTED.finditer(text, 0, end)), (end, len(text))]
