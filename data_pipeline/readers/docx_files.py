"""Converts a Word document to HTML, with its tracked changes accepted."""

import html
import io
import re
import zipfile
from typing import Any

from lxml import etree

from data_pipeline.files import check_size
from data_pipeline.readers.inputs import File

# Word's elements, by their names without a namespace. A text box follows its paragraph.
_UNSEEN = re.compile("del|moveFrom|Fallback|txbxContent|rt|.*Pr")
_CHARACTERS = {"tab": " ", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_TAGS = {"tbl": "table", "tr": "tr", "tc": "td", "sup": "sup", "sub": "sub", "deg": "sup"}
_TAGS |= {"f": "mfrac", "num": "mrow", "den": "mrow"}
_OFF = ("0", "false", "off")
_FONT_CODES = {0xF000 + code: html.escape(chr(code)) for code in range(32, 256)}
# Where white letters may have a background.
_SHADED = "ancestor::*[local-name()='tc' or local-name()='txbxContent']|../*/*[local-name()='shd']"


def word_html(file: File) -> str:
    """The body, without headers, footnotes and comments."""
    with zipfile.ZipFile(io.BytesIO(file.data())) as archive:
        file.check_expansion(sum(part.file_size for part in archive.infolist()))
        names = sorted(
            filter(re.compile(r"word/(document|styles)\d?\.xml").match, archive.namelist())
        )
        check_size(sum(archive.getinfo(n).file_size for n in names), f"{file}, unpacked,")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        parts = [etree.fromstring(archive.read(name), parser) for name in names]
    if not parts:
        raise ValueError("it is an archive of other files")
    styles: dict[str, dict[str, str]] = {}
    for style in 2 * list(parts[-1].iter("{*}style")):  # one may be based on a later one
        styles[_attribute(style, "styleId")] = _properties(style, styles)
    return _html(parts[0], styles)


def _html(element: Any, styles: dict[str, dict[str, str]], inherited: Any = None) -> str:
    name = str(element.tag).rpartition("}")[2]
    if _UNSEEN.fullmatch(name):
        return ""
    own = _properties(element, styles) if name in ("p", "r") else {}
    if name == "p":  # a paragraph's own `rPr` is that of its end mark alone
        inherited = styles.get(own.get("pStyle", ""), {})
    parts = [_html(child, styles, inherited) for child in element]
    inner = html.escape(element.text or "") if name == "t" else "".join(parts)
    if name == "r":
        look = (inherited or {}) | own
        white = look.get("color") == "FFFFFF" and not ({"shd", "highlight"} & look.keys())
        return "" if white and not element.xpath(_SHADED) else _run(inner, look)
    if name == "p":
        boxes = element.xpath(
            ".//*[local-name()='txbxContent'][not(ancestor::*[local-name()='Fallback'])]/*"
        )
        return _paragraph(inner, own) + "".join(_html(box, styles) for box in boxes)
    if name == "e" and getattr(element.getprevious(), "tag", "") == element.tag:
        return f", {inner}"  # the next term of a list or a matrix
    if name == "sym":
        code, font = int(_attribute(element, "char"), 16), _attribute(element, "font")
        return _run(html.escape(chr(code)), {"rFonts": font if font == "Symbol" else "Wingdings"})
    if name in ("fName", "oMathPara"):
        return f" {inner} "
    if name == "rad":
        return f"{''.join(parts[:-1])}<msqrt>{parts[-1]}</msqrt>"
    if name in ("d", "nary"):  # an equation's brackets, and its sums and integrals
        own = _properties(element, {})
        left, right = (own.get("chr", "∫"), "") if name == "nary" else ("(", ")")
        return html.escape(own.get("begChr", left)) + inner + html.escape(own.get("endChr", right))
    return (
        f"<{_TAGS[name]}>{inner}</{_TAGS[name]}>" if name in _TAGS else _CHARACTERS.get(name, inner)
    )


def _run(inner: str, look: dict[str, str]) -> str:
    if any(look.get(key, "0") not in _OFF for key in ("vanish", "strike", "dstrike")):
        return ""
    if (font := look.get("rFonts")) in ("Symbol", "Wingdings"):
        inner = f'<font face="{font}">{inner.translate(_FONT_CODES)}</font>'
    nudged = len(inner) < 4 and re.fullmatch(r"[5-9]|\d\d", look.get("position", ""))  # half points
    shift = "superscript" if nudged else look.get("vertAlign", "")
    tag = {"superscript": "sup", "subscript": "sub"}.get(shift)
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def _paragraph(inner: str, look: dict[str, str]) -> str:
    style = look.get("name", look.get("pStyle", "")).lower()
    inner = re.sub("</(su[bp])><\\1>", "", inner)  # Word cuts runs anywhere
    if style.startswith(("toc", "caption")):
        return ""
    clause = re.search("[.;:]$", inner.rstrip()) and len(inner.split()) > 7  # as in a contract
    if style.startswith(("heading", "title")) and not clause:
        return f"<h1>{inner}</h1>"
    if look.get("numId", "0") == "0":
        return f"<p>{inner}</p>"
    depth = int(look["ilvl"][:1]) + 1 if "ilvl" in look else int(re.sub(r"\D", "", style)[:1] or 1)
    return f"{'<ul>' * depth}<li>{inner}</li>{'</ul>' * depth}"


def _properties(element: Any, styles: dict[str, dict[str, str]]) -> dict[str, str]:
    """The value of each property that an element has, by itself or by its style."""
    holders = [c for c in element if re.search(r"}(?:name|basedOn|\w+Pr)$", str(c.tag))]
    own = {
        etree.QName(each).localname: _attribute(each, "val") or _attribute(each, "ascii")
        for holder in holders
        for each in [holder, *holder, *holder.iterfind("{*}numPr/*")]
    }
    base = own.get("pStyle") or own.get("rStyle") or own.get("basedOn", "-")
    return styles.get(base, {}) | own


def _attribute(element: Any, name: str) -> str:
    return element.get(element.tag.rpartition("}")[0] + "}" + name, "")
