"""Applies a page's own style sheets, and takes out what they hide or strike."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

# A browser's own rules, and those of the common sheets that a page only links to. Wikipedia hides
# an equation behind a picture of it.
_DEFAULTS = """
annotation, annotation-xml, dialog:not([open]), figcaption, iframe, noscript, rp, rt, script, style,
svg, template, title, option:not([selected]), [hidden], .sr-only, .visually-hidden, .katex-html,
.screen-reader-text, .d-none:not([class*="-block"]) { display: none !important }
.hidden:not([class*=":"]) { display: none }
.mwe-math-mathml-a11y { display: inline !important }
del, s, strike, .line-through, .text-decoration-line-through { text-decoration: line-through }
"""
_MATTERS = re.compile(r"display|visibility|line-through|opacity|size:0|vertical-al|symbol|-\d{3}")
_COSTLY = re.compile("~|:has|:nth|-of-type")  # selectors that compare each element with many
_MOST_RULES = 3000
_UNSEEN = re.compile(
    r"display:none|visibility:(?:hidden|collapse)|line-through|mso-hide:all"
    r"|(?:left|top|indent):-(?:999|\d{4})"
    r"|^(?=.*(?:;|max-)height:0(?:px)?;)(?!.*padding).*overflow:hidden"
)
_FAINT = re.compile(  # a child may undo it
    r"(?:font-size|opacity):0(?![.\d])|;color:transparent"
    r"|^(?=.*;color:(?!in|unset|revert)([^;]++)).*;background(?:-color)?:\1;"
)
_MOVING = re.compile("animation|transition|background-clip")  # and so may these


def apply(root: HtmlElement) -> None:
    """Writes each element's whole `style` on it, without spaces, and empties the unseen ones."""
    matcher = cssselect2.Matcher()
    sheets = [_DEFAULTS, *root.xpath("//style[not(@media='print')]/text()")]
    rules = (rule for sheet in sheets for rule in _rules(tinycss2.parse_stylesheet(sheet)))
    for selectors, declared in itertools.islice(rules, _MOST_RULES):
        with contextlib.suppress(cssselect2.SelectorError):
            for selector in cssselect2.compile_selector_list(selectors):
                matcher.add_selector(selector, declared)
    wrapped = cssselect2.ElementWrapper.from_html_root(root).iter_subtree()
    matched = {each.etree_element: matcher.match(each) for each in wrapped}
    for element, matches in matched.items():
        own = [rule for _, _, pseudo, rule in matches if not pseudo]
        element.set("style", _cascade(";".join([*own, _packed(element.get("style", ""))])))
        if element.tag not in ("html", "body") and _is_unseen(element):
            element.clear(keep_tail=True)
            element.tag = "span"


def _rules(nodes: list[Any]) -> Iterator[tuple[str, str]]:
    """The selectors and declarations that decide what a wide screen shows."""
    for node in nodes:
        if node.type not in ("at-rule", "qualified-rule"):
            continue
        prelude = tinycss2.serialize(node.prelude)
        if node.type == "qualified-rule":
            declared = _packed(tinycss2.serialize(node.content))
            if _MATTERS.search(declared) and not _COSTLY.search(prelude):
                yield prelude, declared
        elif node.lower_at_keyword == "media" and not re.search("print|max-|prefers", prelude):
            yield from _rules(tinycss2.parse_rule_list(node.content or []))


def _packed(css: str) -> str:
    return re.sub(r"/\*.*?\*/|[^!-~]|['\"]", "", css[:2000], flags=re.DOTALL).lower()


def _cascade(declarations: str) -> str:
    """The last of each property, unless an earlier one is important."""
    ranked = sorted(declarations.split(";"), key=lambda each: "!" in each)
    winners = {each.partition(":")[0]: each.partition("!")[0] for each in ranked}
    return f";{';'.join(winners.values())};"


def _is_unseen(element: HtmlElement) -> bool:
    style = element.get("style")
    if element.tag in ("button", "input", "select") and not (element.tail or "").strip():
        return True  # it is not part of a sentence
    faint = not len(element) and _FAINT.search(style) and not _MOVING.search(style)
    return bool(faint or _UNSEEN.search(style))
