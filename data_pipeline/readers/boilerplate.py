"""Takes out of a web page what a person passes over."""

import copy
import re

from lxml.html import HtmlElement

BLOCKS = frozenset(
    "address article aside blockquote caption center dd details div dl dt fieldset figure footer "
    "form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table td th tr "
    "textarea ul".split()
)
_SURE = frozenset("nav navigation comments contentinfo".split())
_BESIDE = frozenset("aside footer".split())  # between paragraphs, a warning or a correction
_LIKELY = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|byline|caption|comment|consent|cookies?|footer|hatnote|"
    r"modal|newsletter|popup|promo|related|sidebar|subscribe|teaser|widget)(?![a-z])"
)
_DESCRIPTIVE = re.compile(r"\S*?\b(?:has|with|no|tag|category)[-_]\S*+")  # as in `has-sidebar`
# A heading that leads to another page.
_TEASER = "ancestor::a[@href] or self::article and (h2|h3|*/h2|*/h3)/a[not(contains(@href, '#'))]"


def article(page: HtmlElement) -> HtmlElement:
    """A page without its menus and notices. What has the title or much of the text stays."""
    root, total = copy.deepcopy(page), size(page)
    for block in list(root.iter(*BLOCKS)):
        if _is_boilerplate(block, total) and next(block.iter("h1"), None) is None:
            block.clear(keep_tail=True)
    marked = [found[0] for tag in ("article", "main") if len(found := root.xpath(f"//{tag}")) == 1]
    root = next((each for each in marked if 2 * size(each) > size(root)), root)
    return root if 10 * size(root) > total else page


def size(element: HtmlElement) -> int:
    """The characters outside links."""
    pieces = element.xpath("descendant::text()[not(ancestor::a[@href])]", smart_strings=False)
    return sum(len(piece.strip()) for piece in pieces)


def _is_boilerplate(block: HtmlElement, total: int) -> bool:
    names = [block.get("role", ""), *block.classes, block.get("id", "") * (block.tag == "div")]
    if _SURE.intersection([block.tag, *names]):
        return True
    if block.tag in _BESIDE and not block.xpath("parent::*[not(self::body)]/p[1]"):
        return True
    words = re.sub("(?<=[a-z])(?=[A-Z])", "-", " ".join(names)[:500]).lower()
    likely = _LIKELY.search(_DESCRIPTIVE.sub("", words)) or block.xpath(_TEASER)
    return bool(likely) and size(block) < 0.4 * total
