"""Takes what its writer wrote out of an e-mail: no headers, quoted replies or signature."""

import re

_HEADER = re.compile(
    r"(from|to|cc|bcc|date|sent|subject|reply-to|received|return-path|message-id|in-reply-to|"
    r"references|mime-version|importance|attachments|(?:content|x|list)-[\w-]++):(?:\s|$)",
    re.IGNORECASE,
)
_WROTE = re.compile(r"^On [^\n]{0,200}\d[^\n]{0,200}?(?:\n[^\n]{0,100}?)?\bwrote:\s*?$", re.M)
_END = re.compile(r"--|-{2,}+ ?Original Message ?-{2,}+|_{20,}+|Sent from my .{3,30}", re.I)
_FORWARDED = re.compile(r"-*+ ?(?:Begin )?Forwarded message:? ?-*+", re.IGNORECASE)
_GREETING = re.compile(r"(?:Hi|Hello|Hey|Dear|Good \w++)\b[^.?!]{0,40}[,:!.]?")
_SIGN_OFF = re.compile(
    r"(?:(?:best|kind|warm|many|with|yours) )?"
    r"(?:regards|thanks|wishes|sincerely|faithfully|cheers|best|thank you),?",
    re.IGNORECASE,
)


def is_mail(text: str) -> bool:
    """Whether it opens with headers, or quotes a message as mail programs do."""
    names = {m[1].lower() for line in text[:3000].splitlines()[:12] if (m := _HEADER.match(line))}
    headed = bool(names & {"from", "subject"}) and (len(names) > 1 or text.startswith("Subject:"))
    return headed or ("wrote:" in text and "\n>" in text and bool(_WROTE.search(text)))


def own_words(mail: str) -> str:
    """The newest message, with any that it forwards. A letter's greeting is left out too."""
    mail = "\n".join(mail.splitlines())
    kept: list[str] = []
    in_header = ended = written = False
    for line in _WROTE.sub(lambda wrote: "" if "\n>" in mail else "--", mail).splitlines():
        bare = line.strip()
        if _FORWARDED.fullmatch(bare):
            ended = written = False
        elif _HEADER.match(bare) or (in_header and bare and line[0].isspace()):
            in_header = True
            ended |= written and bare.lower().startswith("from:")  # Outlook's way of quoting
        elif _END.fullmatch(bare) or _SIGN_OFF.fullmatch(bare):
            ended |= written
        elif not ended:
            own = not (bare.startswith(">") or (not written and _GREETING.fullmatch(bare)))
            kept.append(line if own else "")
            in_header, written = False, written or bool(own and bare)
    return "\n".join(kept)
