"""HTML, Markdown and Word are read as a person sees them."""

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data_pipeline.readers.markup import visible_text
from data_pipeline.structure import find_prose
from tests.data_pipeline.readers.samples import run, saved, word_file

FIRST = "The council closed the old bridge on Monday after engineers found cracks in it."
SECOND = "A free ferry will carry people across the river from next week."
ARTICLE = f"<p>{FIRST}</p><p>{SECOND}</p>"
SHEET = """<style>/* a } */ .old, p.gone { display: none } .c2{text-decoration:line-through}
@media print { .wide { display: none } } .c3{vertical-align:super}
.price > .was, [data-old] { display: none } @media (min-width: 9em) { .small { display: none } }
svg { display: block } .in { opacity: 0; animation: a 1s } .was::after { display: none }
.tab { display: none } .tab.open { display: inline }</style>"""


@pytest.mark.parametrize(
    ("markup", "seen"),
    [
        ("$<del>90</del><ins>60</ins>", "$60"),
        ("<s>90</s> <strike>80</strike> 60", "60"),
        ('<span style="text-decoration: line-through">90</span>60', "60"),
        ('<span class="c1 c2">90</span><span class="old">80</span><b class="wide">60</b>', "60"),
        ('<b hidden>90</b><i style="DISPLAY : none">80</i><u style="font-size:0">7</u>60', "60"),
        ('<b style="left:-999em">9</b><b style="visibility:collapse">8</b>60', "60"),
        ('<b style="position:absolute;top:-9999px">9</b><b style="left:-200px">60</b>', "60"),
        ('<span class="tab">90</span><span class="tab open share-price">60</span>', "60"),
        ('<b class="price"><i class="was">90</i></b><i class="was">60</i>', "60"),
        ('<b data-old>90</b><b class="small">8</b><svg>7</svg><b class="in">60</b>', "60"),
        ('<b class="hidden">9</b><b class="d-none">8</b><b class="hidden md:inline">60</b>', "60"),
        ('<b style="max-height:0;overflow:hidden">9</b><b style="color:transparent">8</b>6', "6"),
        ('<b style="background:#fff;color:#FFF">9</b><b style="color:#fff">6</b>', "6"),
        ('<b style="background:inherit;color:inherit">6</b>', "6"),
        ('<img alt="½"> <img alt="A chart">of <input value="40"> cups', "½ of 40 cups"),
        ("<select><option>9<option selected>6</select>", "6"),
        ("<button>OK</button> or <button>Cancel</button>", "OK or Cancel"),
        ('10<span style="position:relative;top:-4pt">6</span>', "10⁶"),
        ("<math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math>", "x₁²"),
        ("<math><mroot><mn>8</mn><mn>3</mn></mroot></math>", "³√8"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mi>x</mi></math>", "1/2 x"),
        ("ﬁf&shy;ty", "fifty"),
        ("<!-- 90 --><script>90</script><template>80</template>60", "60"),
        ("10<sup>6</sup> or 10<sup>&minus;3</sup>", "10⁶ or 10⁻³"),
        ('10<span class="c3">6</span>', "10⁶"),
        ("2<sup>k+1</sup> or 10<sup>2.5</sup>", "2^(k+1) or 10^2.5"),
        ("CO<sub>2</sub> on the 3<sup>rd</sup>", "CO₂ on the 3rd"),
        ('60<sup><a href="#n1">1</a></sup> or 70<a href="#n2"><sup>2</sup></a>', "60 or 70"),
        ('60<sup>[<a href="#n1">1</a>, <a href="#n2">2</a>]</sup>', "60"),
        ('step <a href="#s3">3</a>', "step 3"),
        ('50 <font face="Symbol">m</font>g', "50 µg"),
        ("50 <span style='font-family:\"Symbol\"'>m</span>g or 5 \uf06dg", "50 µg or 5 µg"),
        ('<time datetime="2031-03-14">14 March</time>', "14 March"),
        ("2<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "2 1/2"),
        ("<math><msqrt><msup><mi>x</mi><mn>3</mn></msup></msqrt></math>", "√x³"),
        ("<b>not</b> <i>60</i>, x &lt; 3", "not 60, x < 3"),
    ],
)
@pytest.mark.parametrize("name", ["a.html", "a.md", "a.eml"])
def test_a_sentence_is_what_a_browser_shows(prose, name, markup, seen):
    headers = "Content-Type: text/html\n\n" * (name == "a.eml")
    page = f"{headers}{SHEET}\n\n<p>It is {markup} today.</p>"
    assert prose(name, page) == [f"It is {seen} today."]


def test_markdown_loses_what_is_struck_and_its_footnote_marks(prose):
    text = (
        "It starts ~~on Saturday~~ on Sunday[^1] at the mill.\n\n    It is free.\n\n[^1]: Weather."
    )
    assert prose("a.md", text) == ["It starts on Sunday at the mill.", "It is free.", "Weather."]


@pytest.mark.parametrize(
    "page",
    [
        f"<form action='a.aspx'><div>{ARTICLE}</div><button>Send it now.</button></form>",
        f"<table><tr><td><a href='/'>Home</a></td><td>{ARTICLE}</td></tr></table>",
        f"<table><tr><td><table><tr><td><font>{FIRST}<br><br>{SECOND}</table></table>",
        f"<table><form><tr><td>{FIRST}</td></tr><tr><td>{SECOND}</td></tr></form></table>",
        f"<table><tr><td>Opened</td><td>1931</td></tr></table>{ARTICLE}<pre><code>It is x.</code>",
        f"<div class='has-sidebar'>{ARTICLE}<div class='sidebar'>We sell hats.</div></div>",
        f"<div id='cookie-notice'>We use cookies.</div>{ARTICLE}<footer>We are open.</footer>",
        f"<ul><li><a href='/a'>The mill is to be sold</a></ul>{ARTICLE}<aside>So is it.</aside>",
        f"<div class='story with-ads'>{FIRST}</div><div class='hero-banner'>{SECOND}</div>",
        f"<p>{FIRST}</p><p class='share-price'>{SECOND}</p><p>{'| 1 | 2 ' * 20}</p>",
        f"<main><p>{FIRST}</p><aside>{SECOND}</aside></main>",
        f"<article><p>{FIRST}</p><footer>{SECOND}</footer></article>",
        f"{ARTICLE}<div class='relatedStories'>It is sold.</div><a href='/a'><p>So is it.</p></a>",
        ARTICLE + "<article><h3><a href='/a'>Mill</a></h3><p>It is sold.</p></article>" * 2,
        f"<div>We use cookies.<button>OK</button></div>{ARTICLE}<p>All rights reserved.</p>",
        f"<span style='display:block'>{FIRST[:-1]}.</span><span>{SECOND}</span>",
        f"<p>We are a paper.</p><article>{ARTICLE}</article>",
        f"{ARTICLE}<div id='comments'>{'<article><p>I doubt it.</p></article>' * 20}</div>",
        f"<div id='comments'>{ARTICLE}</div>",
        f"<p>{FIRST}</p><section id='related-work'>{SECOND}</section>",
        f"<body><p>{FIRST}</p></body></html><p>{SECOND}</p>",
        f"<p hidden>It is open.<p>{FIRST}<p>{SECOND}",
        f"<body style='display:none'><pre>{FIRST}\n\n{SECOND}</pre>",
        f"<?xml version='1.0' encoding='utf-8'?><html><body>{ARTICLE}",
    ],
)
def test_a_page_gives_its_article_however_it_is_laid_out(prose, page):
    assert prose("a.html", page) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ('<meta charset="windows-1251">', "cp1251", "Мост закрыт."),
        (
            '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">',
            "sjis",
            "橋だ。",
        ),
        ('<meta charset="iso-8859-1">', "cp1252", "It is “shut”."),
        ('<meta charset="iso-8859-1">', "utf-8", "It is “shut”."),
        ('<meta charset="utf-16">', "utf-8", "It is shut."),
        ('<meta charset="nonsense">', "utf-8", "It is “shut”."),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_page_is_read_in_its_charset(prose, declared, actual, text):
    assert prose("a.html", f"<html><head>{declared}</head><p>{text}".encode(actual)) == [text]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_colon_before_code_introduces_nothing_after_it(prose, name):
    text = "Run this:\n\n```sh\nIt is code.\n```\n\nIt tries 2*3*4 ways.\n\n```\nls\n```"
    assert prose(name, text) == ["Run this:", "It tries 2*3*4 ways."]


@pytest.mark.parametrize("end", ["", "\n```"])
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_prose_that_is_set_as_code_is_read(prose, name, end):
    assert prose(name, f"It ends.\n\n```\n{FIRST} {SECOND}{end}") == ["It ends.", FIRST, SECOND]


def test_markdown_keeps_what_only_looks_like_its_marks(prose):
    text = "It is x*y*z if a<b and c>d in a List<Set> today."
    assert prose("a.md", text) == [text]


def test_a_short_clause_in_a_table_is_read(prose):
    page = f"{ARTICLE}<table><tr><td>Mill</td><td>It will close soon</td></tr></table>"
    assert prose("a.html", page)[-1] == "Mill: It will close soon"


def test_a_sentence_of_links_is_kept(prose):
    page = "<p><a href='/a'>The old river bridge</a> is <a href='/b'>shut</a>.<sup>[1]</sup></p>"
    assert prose("a.html", page) == ["The old river bridge is shut."]


@pytest.mark.parametrize(
    "items",
    [
        "<dl><dd>Swim.</dd><dd>Dive.</dd></dl>",
        "<ul><li><h4>Swim.</h4><li><h4>Dive.</h4></ul>",
        "<p><font face=Wingdings>§</font> Swim.<p><font face=Wingdings>§</font> Dive.",
    ],
)
def test_each_item_has_the_lead_in(prose, items):
    assert prose("a.html", f"<p>Never:</p>{items}") == ["Never:", "Never: Swim.", "Never: Dive."]


def test_a_list_that_is_laid_out_as_a_table_keeps_its_lead_in(prose):
    page = "<table><tr><td><td>Never:<tr><td>•<td>Swim<tr><td>•<td>Dive in the river.</table>"
    assert prose("a.html", page) == ["Never:", "Never: Swim", "Never: Dive in the river."]


def test_a_term_introduces_its_definition(prose):
    assert prose("a.html", "<dl><dt>Myth<dd>It is safe.</dl>") == ["Myth:", "Myth: It is safe."]


def outlined_word_file():
    document = docx.Document()
    document.add_heading("Who came?")
    document.add_paragraph("Never:")
    for text, style in [("Swim", ""), ("at night", " 2"), ("Dive", "")]:
        document.add_paragraph(text, f"List Bullet{style}")
    cells = ["Do", "Don't", "Use a lid.", "Use cold water.", "1931", "40"]
    for cell, text in zip(document.add_table(3, 2)._cells, cells, strict=True):
        cell.text = text
    return saved(document)


TABLE = "<table><tr><th>Do<th>Don't<tr><td>Use a lid.<td>Use cold water.<tr><td>1931<td>40</table>"
OUTLINED = {
    "a.md": "Who came?\n===\nNever:\n1. Swim\n   * at night\n1. Dive\n\n"
    "Do | Don't\n-|-\nUse a lid. | Use cold water.\n1931 | 40",
    "a.html": f"<h2>Who came?</h2>Never:<ul>\n <li>Swim<ul><li>at night</ul><li>Dive</ul>{TABLE}",
    "a.docx": outlined_word_file(),
}


@pytest.mark.parametrize("name", OUTLINED)
def test_headings_lists_and_tables_keep_their_hold_on_the_text(write, articles, prose, name):
    assert [each for each in prose(name, OUTLINED[name]) if each[-1] != ":"] == [
        *["Never: Swim", "Never: Swim at night", "Never: Dive"],
        *["Do: Use a lid.", "Don't: Use cold water."],
    ]
    (text,) = articles(write(name, OUTLINED[name]))[0].values()
    assert {place.heading for place in find_prose(text).places} == {"Who came?"}


def math(inner):
    return (
        "<m:oMath>" + inner.replace("[", "<m:r><m:t>").replace("]", "</m:t></m:r>") + "</m:oMath>"
    )


RAISED = '<w:vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("xml", "seen"),
    [
        (f"<w:del>{run('90')}</w:del><w:ins>{run('60')}</w:ins>", "60"),
        (f"<w:moveFrom>{run('90')}</w:moveFrom><w:moveTo>{run('60')}</w:moveTo>", "60"),
        (run("90", "<w:strike/>") + run("80", "<w:dstrike/>") + run("60"), "60"),
        (run("90", "<w:vanish/>") + run("60", '<w:vanish w:val="0"/>'), "60"),
        (run("90", '<w:rStyle w:val="Secret"/>') + run("60"), "60"),
        (run("90", '<w:rStyle w:val="Heir"/>') + run("60", '<w:strike w:val="off"/>'), "60"),
        (run("90", '<w:color w:val="FFFFFF"/>') + run("60"), "60"),
        (run("60", '<w:color w:val="FFFFFF"/><w:shd w:fill="000000"/>'), "60"),
        (run("10") + run("6", '<w:position w:val="8"/>'), "10⁶"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FB"/></w:r>', "✗"),
        (math("<m:func><m:fName>[log]</m:fName><m:e>[2]</m:e></m:func>"), "log 2"),
        (run("10") + run("-", RAISED) + run("12", RAISED), "10⁻¹²"),
        (run("60") + f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="1"/></w:r>', "60"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run("5"), "≥5"),
        (run("5 ") + run("m", '<w:rFonts w:ascii="Symbol"/>') + run("g"), "5 µg"),
        (f'<w:fldSimple w:instr="DATE">{run("4 May")}</w:fldSimple>', "4 May"),
        (f"<w:r><w:instrText>REF a</w:instrText></w:r>{run('x &lt; 3')}", "x < 3"),
        (f"<w:sdt><w:sdtPr/><w:sdtContent>{run('60')}</w:sdtContent></w:sdt>", "60"),
        (run("5") + "<w:r><w:noBreakHyphen/></w:r>" + run("6"), "5-6"),
        (math("[2.5]"), "2.5"),
        (math("<m:d><m:e>[1]</m:e><m:e>[2]</m:e></m:d>"), "(1, 2)"),
        (math("<m:sSup><m:e>[10]</m:e><m:sup>[6]</m:sup></m:sSup>"), "10⁶"),
        (math("<m:f><m:fPr/><m:num>[a+1]</m:num><m:den>[2]</m:den></m:f>"), "(a+1)/2"),
        (math("[3]<m:d><m:e><m:rad><m:deg/><m:e>[2]</m:e></m:rad>[+1]</m:e></m:d>"), "3(√2+1)"),
    ],
)
def test_a_sentence_is_what_word_shows(prose, xml, seen):
    content = word_file(run("It is ") + xml + run(" today."))
    assert prose("a.docx", content) == [f"It is {seen} today."]


def test_a_clause_in_a_headings_style_is_prose(prose):
    content = word_file('<w:pPr><w:pStyle w:val="Heading2"/></w:pPr>' + run(FIRST), run(SECOND))
    assert prose("a.docx", content) == [FIRST, SECOND]


def test_a_text_box_follows_the_sentence_that_it_is_tied_to(prose):
    box = f"<w:r><w:pict><w:txbxContent><w:p>{run(SECOND)}</w:p></w:txbxContent></w:pict></w:r>"
    assert prose("a.docx", word_file(run(FIRST[:20]) + box + run(FIRST[20:]))) == [FIRST, SECOND]


TAGS = "p li ul table tr td sup a pre code style dt h1 mfrac msup del body head main nav".split()
PIECES = [*map("<{}>".format, TAGS), *map("</{}>".format, TAGS), "<a href='#'>", "<?x?>", "<!--"]
PIECES += [
    "a",
    "It is.",
    " ",
    "{",
    "}",
    ".a",
    "&#0;",
    "&#x1;",
    "\x0b",
    "<b class='a' style='\x01'>",
]


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_soup_of_tags_leaves_the_text_before_it(soup):
    assert FIRST in visible_text(f"<p>{FIRST}</p>{soup}", web_page=True)
