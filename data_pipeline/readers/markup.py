"""What a person sees of HTML, to which Markdown, Word and mail are converted first.

The result is plain text, with `#` before a heading, `•` before a list item, `>` before a
quotation and `|` around a table's cells.
"""

import itertools
import re
from typing import Any

import lxml.html
import webencodings
from lxml.html import HtmlElement

from data_pipeline.errors import UserError
from data_pipeline.files import decode
from data_pipeline.readers import boilerplate, styles
from data_pipeline.readers.checks import check_length
from data_pipeline.readers.inputs import File
from data_pipeline.structure.lines import BULLET
from data_pipeline.structure.words import is_closed, reads_as_a_clause, reads_as_a_passage

MAX_MARKS = 400_000  # a parser of Markdown or HTML spends two kilobytes on each

_SCRIPTS = {
    "^": dict(zip("0123456789+-−()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁽⁾ⁿ", strict=True)),
    "_": dict(zip("0123456789", "₀₁₂₃₄₅₆₇₈₉", strict=True)),
}
_MARKS = {"msup": "^", "msub": "_", "msubsup": "_^", "munder": "_", "munderover": "_^"}  # MathML
# The Symbol font draws these at the codes of other characters, or at those codes plus 0xF000.
SYMBOLS = {
    **dict(enumerate("!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x21)),
    **dict(enumerate("αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0x61)),
    **dict(enumerate("′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA2)),
}
PRIVATE_SYMBOLS = {0xF020: " "} | {0xF000 + code: shown for code, shown in SYMBOLS.items()}
_LIGATURES = dict(enumerate("ff fi fl ffi ffl st st".split(), 0xFB00))
_WINGDINGS = dict.fromkeys(range(33, 256), "•") | str.maketrans("üûþý¨JLàè", "✓✗☑☒☐☺☹→→")
_FONTS: dict[str, Any] = {"symbol": SYMBOLS, "wingdings": _WINGDINGS}
_APART = "\N{WORD JOINER}"  # stands around a fraction, until it is known whether a space must
_AS_SEEN = PRIVATE_SYMBOLS | _LIGATURES | str.maketrans("", "", "\N{SOFT HYPHEN}" + _APART)


def decoded(data: bytes, charset: str | None, file: File) -> str:
    """The text of a page or a mail, in the `charset` that it declares unless it is UTF-8."""
    declared = webencodings.lookup(charset or "")
    is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    wide = b"\0" in data  # a page that declares UTF-16 is seldom in it
    trusted = declared and (wide or not (is_utf8 or declared.name.startswith(("utf", "x-", "re"))))
    return decode(data, str(file), file.encoding or (declared.codec_info.name if trusted else None))


def check_markup(text: str, marks: str, name: str) -> str:
    """`text`, if a parser can afford its tree, which grows with each of `marks`."""
    check_length(len(text), name)
    if (count := sum(map(text.replace("\r\n", "\n").count, marks))) > MAX_MARKS:
        raise UserError(
            f"{name} has {count:,} pieces of markup, over the limit of {MAX_MARKS:,}: "
            "split it, or save it as plain text"
        )
    return text


def visible_text(html: str, *, web_page: bool = False) -> str:
    """The text that a browser shows. A `web_page` loses its menus, comments and banners too."""
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # A browser reads on past these end tags, and the parser does not.
    html = re.sub(r"(?i)</(?:body|html)>", "", f"<html>{html}")
    root = lxml.html.document_fromstring(html.encode(errors="replace"), parser)
    styles.apply(root)
    text = _text(boilerplate.article(root) if web_page else root)
    text = re.sub(rf"(?<=\w){_APART}++(?=[\w(√])", " ", text)
    return re.sub(r"\n(?: *+\n)++", "\n\n", text.translate(_AS_SEEN)).strip()


def scripted(text: str, mark: str) -> str:
    """A superscript (`^`) or subscript (`_`), in a form that plain text can hold."""
    bare, forms = text.strip(), _SCRIPTS[mark]
    if not bare.strip("[], "):  # what stood around footnote marks
        return text.replace(bare, "")
    if not any(map(str.isalnum, bare)) or re.fullmatch(r"st|nd|rd|th|TM|\[.*\]|[\d,–]+,\d+", bare):
        return f"[{bare}]" if bare[:1].isdigit() else text
    shown = "".join(map(forms.__getitem__, bare)) if forms.keys() >= set(bare) else ""
    return text.replace(bare, shown or mark + _grouped(bare))


def _text(element: HtmlElement, preformatted: bool = False) -> str:
    tag, style = element.tag, element.get("style", "")
    if tag == "table":
        return _table(element)
    if tag == "a" and "#" in element.get("href", "") and _is_a_note_mark(element):
        return ""
    if tag == "img":  # a picture of a character, such as ½
        return element.get("alt", "") if len(element.get("alt", "")) < 3 else ""
    if tag == "input" and element.type in ("text", "number", "date"):
        return str(element.get("value", ""))
    family = re.search(r";font-family:(\w+)", style)
    font = _FONTS.get(family[1] if family else element.get("face", "").lower(), {})
    preformatted = preformatted or tag == "pre" or "white-space:pre;" in style

    def own(text: str | None) -> str:
        text = (text or "").translate(font)
        return text if preformatted else re.sub(r"\s++", " ", text)

    parts = [_text(child, preformatted) + own(child.tail) for child in element]
    inner = own(element.text) + "".join(parts)
    if tag in boilerplate.BLOCKS or (tag == "span" and ";display:block" in style):
        spaces = r"(?m)^ (?! )|(?<=\S )( ++)"  # those between tags, and not an inner list's indent
        return f"\n\n{_block(element, inner if preformatted else re.sub(spaces, '', inner))}\n\n"
    nudged = len(inner) < 4 and re.search("vertical-align:(?:text-)?top|;top:-", style)
    if tag == "sup" or "vertical-align:super" in style or nudged:
        return scripted(inner, "^")
    if tag == "sub" or "vertical-align:sub" in style:
        return scripted(inner, "_")
    if tag in _MARKS and len(parts) == len(_MARKS[tag]) + 1:
        return parts[0].strip() + "".join(map(scripted, map(str.strip, parts[1:]), _MARKS[tag]))
    if tag == "mroot" and len(parts) == 2:
        return f"{_APART}{scripted(parts[1].strip(), '^')}√{_grouped(parts[0])}"
    if tag == "mfrac":
        return _APART + "/".join(map(_grouped, parts)) + _APART
    return {"br": "\n", "msqrt": f"√{_grouped(inner)}", "q": f"“{inner}”"}.get(tag, inner)


def _block(element: HtmlElement, inner: str) -> str:
    tag, text = element.tag, inner.strip()
    if tag == "pre" and element.find("code") is not None and not reads_as_a_passage(text):
        return "---"
    if re.fullmatch("h[1-6]", tag) and text:
        introduced = element.xpath("string(ancestor::li/../preceding-sibling::*[1])").rstrip()
        return "# " * (introduced[-1:] != ":") + " ".join(text.split())  # a heading ends a list
    label = "\n\n" not in text and not is_closed(text) and not text.endswith(("]", ":"))
    if not text or (label and 5 * boilerplate.size(element) < len(text)):
        return ""  # a menu's entry is all link
    if tag in ("li", "dd") and not text.startswith("# "):
        return "• " + text.replace("\n", "\n  ")
    if tag == "dt" and _is_a_label(text):
        return text.rstrip(":") + ":"
    if tag == "blockquote":
        return re.sub(r"(?m)^", "> ", re.sub(r"\n\s*\n", "\n\n", text))
    nested = tag in ("ul", "ol") and element.getparent().tag in ("ul", "ol")
    return inner.replace("\n", "\n  ") if nested else inner


def _table(table: HtmlElement) -> str:
    """A cell of prose is listed under the labels of its row and column, which may govern it."""
    rows = [[_text(cell).strip() for cell in row] for row in table.xpath("(.|thead|tbody)/tr")]
    blocks = [_text(part) for part in table.xpath("*[not(self::tr|self::thead|self::tbody)]")]
    for cells in rows:
        filled, prose = list(filter(None, cells)), sum(map(_is_prose, cells))
        if len(filled) < 2 or BULLET.fullmatch(filled[0] + " "):  # the table only lays text out
            blocks.append(" ".join(filled))
        elif not prose:
            blocks.append(" ".join(f"| {' | '.join(cells)} |".split()))
        else:
            for cell, head in itertools.zip_longest(cells, rows[0][: len(cells)], fillvalue=""):
                labels = filter(_is_a_label, [head * (prose > 1), cells[0]])
                label = ", ".join(each.rstrip(":") for each in labels)
                listed = label and _is_prose(cell) and "\n" not in cell
                blocks.append(f"{label}:\n\n• {cell}" if listed else "" if cell == label else cell)
    return "\n\n".join(["", *blocks, ""])


def _is_a_note_mark(link: HtmlElement) -> bool:
    raised = link.xpath("parent::sup|sup[not(../text())]")
    return bool(raised or re.fullmatch(r"\[\w{1,4}\]|[¶#↩]", link.text_content().strip()))


def _is_prose(cell: str) -> bool:
    whole = reads_as_a_clause(cell) or (is_closed(cell) and not cell.istitle())
    shortest = 3 if whole else 9  # words
    return len(cell.split()) >= shortest or "\n\n" in cell or cell.startswith("# ")


def _is_a_label(cell: str) -> bool:
    return 0 < len(cell.split()) < 6 and not (is_closed(cell) or re.search("^#|\n", cell))


def _grouped(term: str) -> str:
    term = term.strip()
    return term if re.fullmatch(r"[\w.]*+|\([^()]*+\)", term) else f"({term})"
