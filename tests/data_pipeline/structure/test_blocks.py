"""What is prose, and what is a heading."""

import textwrap

import pytest

from data_pipeline import tokenize
from data_pipeline.structure import find_prose

FIRST = "The council closed the old bridge on Monday after engineers found cracks in it."
SECOND = "A free ferry will carry people across the river from next week."


def sentences(text):
    prose = find_prose(text)
    return [" ".join(prose.quoted(i).split()) for i in range(len(prose.places))]


NOT_PROSE = {
    "table": "| Year | What happened to the bridge |\n|---|---|\n| 1931 | It was opened to all |",
    "columns": "Year    Event    Cost\n1931    opened to all of the traffic    40",
    "tabs": "Year\tEvent\tCost\n1931\topened to all of the traffic\t40",
    "infobox": "Carries 2 lanes\nCrosses River Har\n"
    "Length 240 m\nLocale Harwick, Maine, U.S.\nOpened May 27, 1931\nToll None",
    "code": "def span(piers):\n    total = sum(p.width for p in piers)\n    return total",
    "braces": "for (int i = 0; i < n; i++) {\n    load += piers[i];\n}",
    "fence": "```\nThis is printed by the program.\n```",
    "caption": "Figure 2: The bridge as it is seen from the east bank.",
    "reference": "Marsh, J., and Lee, A. (2018). Salt and the life of a bridge. Roads, 4, 1-9.",
    "copyright": "Copyright © 2020 Harwick Council. No part of this may be copied.",
    "disclaimer": "This e-mail is confidential, and meant for its addressee alone.",
    "contents": "1 Why the bridge is closed . . . . . . . . 3\n2 The ferry . . . . . . . . . 5",
}


@pytest.mark.parametrize("name", NOT_PROSE)
def test_what_is_not_prose_is_left_out(name):
    assert sentences(f"{NOT_PROSE[name]}\n\n{FIRST}\n\n{NOT_PROSE[name]}\n\n{SECOND}") == [
        FIRST,
        SECOND,
    ]


def test_a_paper_loses_its_front_and_back_matter_and_keeps_its_headings():
    paper = (
        "---\ntitle: It is a draft.\n---\nSalt and Bridges\nAnn Lee, Harwick Roads Inc.\n\n"
        f"Abstract: {FIRST}\n\n2.1 What comes next?\n{SECOND}\n\n"
        "References\n\nAnn Lee. 2018. Salt and the life of a bridge. In Roads, 4.\n\n"
        f"Appendix A\n\n{FIRST}"
    )
    prose = find_prose(paper)
    assert sentences(paper) == [FIRST, SECOND, FIRST]
    assert [p.heading for p in prose.places] == ["Abstract", "2.1 What comes next?", "Appendix A"]


@pytest.mark.parametrize("form", ["## {}", "== {} ==", "{}\n---------", "{}", "{}[edit]"])
def test_a_heading_is_known_in_each_form(form):
    prose = find_prose(f"{FIRST}\n\n{form.format('The ferry')}\n{SECOND}")
    assert [(p.position, p.heading) for p in prose.places] == [(0, ""), (2, "The ferry")]


@pytest.mark.parametrize("markers", ["1. 2.", "1. 1.", "2) 3)", "(a) (b)", "i. ii.", "- -", "• •"])
def test_a_list_item_loses_its_marker(markers):
    items = ["Close the bridge to all traffic", "Start a ferry for people on foot."]
    lines = map(" ".join, zip(markers.split(), items, strict=True))
    assert sentences("Steps\n" + "\n".join(lines)) == items


def test_running_heads_do_not_break_the_sentence_that_they_interrupt():
    story = [
        f"Pier {n} was found by Inspector Ann Lee to have a long crack in it." for n in range(70)
    ]
    lines = textwrap.wrap(" ".join(story), 50)
    pages = ["\n".join(lines[start : start + 20]) for start in range(0, len(lines), 20)]
    text = "".join(f"{page}\n\n{n}\n\fBridge Survey 2020\n\n" for n, page in enumerate(pages, 1))
    assert sentences(text) == story


REPLY = "From: Ann <ann@example.com>\nSubject: Re: the bridge is closed\n to all of us\n\nHi Bo,\n"
OUTLOOK = "From: Bo\nSent: Monday, May 4, 2020\nTo: Ann\nSubject: The bridge is to be sold\n\n"


@pytest.mark.parametrize(
    "ending",
    [
        "On Mon, 4 May 2020, Bo <bo@example.com>\nwrote:\n> Is the bridge open to all of us?",
        f"-----Original Message-----\n{OUTLOOK}Is the bridge open to all of us?",
        f"{OUTLOOK}Is the bridge open to all of us?",
        "Best regards,\nAnn\n\nSent from my iPhone",
        "-- \nAnn Lee\nClerk, Harwick Council\n+44 1632 960000",
    ],
)
def test_a_reply_is_what_its_sender_wrote(ending):
    assert sentences(f"{REPLY}{FIRST}\n\n> When is the ferry?\n\n{SECOND}\n\n{ending}") == [
        FIRST,
        SECOND,
    ]


@pytest.mark.parametrize(
    "opening",
    [
        f"Subject: FW: The bridge\n\nFYI\n\n{'_' * 32}\n{OUTLOOK}",
        f"Subject: RE: The bridge\n\nAdding Cy - see below\n\n{OUTLOOK}",
        "Subject: Fwd: Re: bridge\n\n---------- Forwarded message ---------\nFrom: Bo\n\n",
        f"Subject: RE: FW: The bridge\n\n{OUTLOOK}",
        "Subject: Fwd: bridge\n\nBegin forwarded message:\n\n> From: Bo\n>\n> ",
        "Subject: Re: bridge\n\n+Cy\n\nOn 4 May 2020, at 09:12, Bo wrote:\n> ",
    ],
)
def test_a_message_that_is_passed_on_is_read(opening):
    assert sentences(f"{opening}{FIRST} {SECOND}") == [FIRST, SECOND]


def test_a_reply_that_adds_a_reader_passes_the_thread_on():
    note = "Adding Cy, who will need to know about this for the rota next month."
    assert sentences(f"Subject: RE: It\n\n{note}\n\n{OUTLOOK}{FIRST}") == [note, FIRST]


@pytest.mark.parametrize("headers", ["", REPLY, "MEMORANDUM\n\nTo: All\nFrom: Ann\nSubject: It\n"])
@pytest.mark.parametrize(
    "line",
    [
        *["Thanks", "Best regards,\nAnn", "--", "-- ", "_" * 30, "* * *", "Sent from my phone"],
        *["From: London Heathrow\nTo: Oslo", "Index", "## References", "Contents", "Abstract"],
        *["```", "---\nnote: a", ".. Rules", "-----Original Message-----", "Acknowledgements"],
    ],
)
def test_no_line_takes_the_prose_around_it_away(headers, line):
    last = "It was opened in 1931, and mended in 1990."
    found = sentences(f"{headers}\n{FIRST}\n\n{line}\n\n{SECOND}\n\n{last}")
    assert found == [FIRST, SECOND, last]


@pytest.mark.parametrize(
    "line",
    [
        "Permission is granted to build a second bridge.",
        "The bridge is closed",
        "Close the old bridge to lorries and buses",
        "To: all who cross the river, we are sorry.",
        "NEVER SWIM NEAR THE PIERS.",
        "$ 4 million went on it.",
        "Bridge shut. Ferry soon",
        "Don't cross",
        "Do Not Drink The Water.",
        "This message is intended to warn all drivers.",
        "This email confirms that the sale stays confidential.",
    ],
)
def test_what_may_be_a_sentence_is_kept(line):
    assert " ".join(sentences(f"{FIRST}\n\n{line}\n\n{SECOND}")) == f"{FIRST} {line} {SECOND}"


@pytest.mark.parametrize(
    "lines",
    [
        ["From: London Heathrow we flew to Oslo, and from there", "by boat to Bergen."],
        [
            "Anyone who has a claim against the council must write",
            "to: the clerk, who is at",
            "home.",
        ],
        ["The fee for each bag that is carried across is Ksh.", "200, and no less."],
        ["The bridge was closed on the advice of Dr.", "Ann Lee."],
        ["It will cost the council approx.", "ten million."],
        ["The tenant must leave the house no later than three", "(3) days after the notice."],
    ],
)
def test_a_wrapped_line_may_look_like_a_header_an_item_or_an_end(lines):
    assert sentences("1. Stay.\n2. Go.\n\n" + "\n".join(lines))[2:] == [" ".join(lines)]


@pytest.mark.parametrize(
    "items",
    [
        "\n\n- Swim here. Dive.\n- Fish\n",
        "\n1. Swim\n   here. Dive.\n2. Fish\n",
        "\n\n(a) Swim here. Dive.\n\n(b) Fish\n",
        " • Swim here. Dive. • Fish\n",
        "\nSwim here.\nDive.\nFish\n",
    ],
)
def test_a_list_item_knows_its_lead_in(items):
    text = f"{FIRST} Never:{items}\n{SECOND}"
    assert sentences(text) == [FIRST, "Never:", "Swim here.", "Dive.", "Fish", SECOND]
    assert [place.lead_in for place in find_prose(text).places] == ["", "", *["Never:"] * 3, ""]


@pytest.mark.parametrize("marks", ["✗ |✗ ", "— |— ", "4.1 |4.2 ", "A. |B. ", "o\t|o\t"])
def test_an_item_with_any_mark_knows_its_lead_in(marks):
    items = "".join(f"{mark}Swim here.\n\n" for mark in marks.split("|"))
    places = find_prose(f"Never:\n\n{items}{SECOND}").places
    assert [place.lead_in for place in places] == ["", "Never:", "Never:", ""]


@pytest.mark.parametrize(("reply", "quotes"), [("Please see to it.", True), ("No, stop.", False)])
def test_a_slight_reply_keeps_what_it_answers_unless_it_denies_it(reply, quotes):
    mail = f"Subject: Re: bridge\n\n{reply}\n\n{OUTLOOK}{FIRST}"
    assert sentences(mail) == [reply, *[FIRST] * quotes]


@pytest.mark.parametrize("text", ["References\n\n{}", "---\n\nnote: {}\n\n---\n"])
def test_a_sentence_where_none_is_usual_is_kept(text):
    said = "Ann Lee joined the firm in 2019, and left."
    first, last = sentences(f"{text.format(said)}\n\n{SECOND}")
    assert first.endswith(said) and last == SECOND


@pytest.mark.parametrize(
    "opening", ["Keywords: salt.", "See also: our map.", "Subscribe now to it."]
)
def test_a_notice_does_not_take_the_rest_of_its_paragraph(opening):
    assert sentences(f"{opening} {FIRST}\n\n{SECOND}")[-2:] == [FIRST, SECOND]


def test_a_sign_is_no_bullet():
    assert sentences("- 5 degrees is the limit.") == ["- 5 degrees is the limit."]


def test_what_a_reply_introduces_with_a_colon_is_read():
    assert sentences(f"{REPLY}The notice says:\n\n> {FIRST}") == ["The notice says:", FIRST]


@pytest.mark.parametrize("inner", ["  - Swim\n  - Dive", "(a) Swim\n(b) Dive"])
def test_an_inner_list_has_both_lead_ins_and_a_heading_ends_them(inner):
    places = find_prose(f"At night:\n- Never:\n{inner}\n- Go home\n\n# By day\n\n- Fish").places
    night, never = "At night:", "At night: Never:"
    assert [place.lead_in for place in places] == ["", night, never, never, night, "By day:"]
    assert places[-1].heading == "By day"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_a_dateline_is_left_out(line_break):
    text = f"Bridge shut\n\nHARWICK, May 4 (Reuters) - {FIRST}\n\n{SECOND}"
    assert sentences(text.replace("\n", line_break)) == [FIRST, SECOND]


def test_the_whole_source_is_counted():
    text = f"{REPLY}\n{FIRST}[1]\n\n- {SECOND}\n\n> Is the bridge open to all of us?"
    prose = find_prose(text)
    assert len(prose.places) == 2
    assert prose.tokens_in_source == pytest.approx(len(tokenize(text).tokens), abs=2)


def test_links_to_other_stories_are_neither_prose_nor_speakers():
    lines = ["The mill burned down.", "READ MORE: Mill was sold", "WATCH: The fire spreads."]
    assert sentences("\n\n".join(lines * 4)) == ["The mill burned down."] * 4


def test_a_text_with_no_prose_is_taken_as_it_is():
    assert sentences("Eggs\nMilk") == ["Eggs", "Milk"]
    assert sentences("Hi all,\n\nno lunch today\n\nThanks!") == ["no lunch today", "Thanks!"]
    assert sentences("1 | 2 | 3") == ["1 | 2 | 3"]
