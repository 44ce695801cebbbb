"""What is prose, and what is a heading."""

import textwrap

import pytest

from data_pipeline.structure import find_prose

FIRST = "The council closed the old bridge on Monday after engineers found cracks in it."
SECOND = "A free ferry will carry people across the river from next week."


def sentences(text):
    prose = find_prose(text)
    return [" ".join(prose.quoted(i).split()) for i in range(len(prose.places))]


APPARATUS = {
    "table": "| Year | What happened to the bridge |\n|---|---|\n| 1931 | It was opened to all |",
    "columns": "Year    Event    Cost\n1931    opened to all of the traffic    40",
    "tabs": "Year\tEvent\tCost\n1931\topened to all of the traffic\t40",
    "infobox": "Carries 2 lanes of the coast road and a footpath\nCrosses River Har\n"
    "Length 240 m\nLocale Harwick, Maine, U.S.\nOpened May 27, 1931\nToll None",
    "code": "def span(piers):\n    total = sum(p.width for p in piers)\n    return total",
    "braces": "for (int i = 0; i < n; i++) {\n    load += piers[i];\n}",
    "fence": "```\nThis is printed by the program.\n```",
    "caption": "Figure 2: The bridge as it is seen from the east bank.",
    "reference": "Marsh, J., and Lee, A. (2018). Salt and the life of a bridge. Roads, 4, 1-9.",
    "copyright": "Copyright © 2020 Harwick Council. No part of this may be copied.",
    "licence": "This manual is free software; you can pass it on to whom you like.",
    "contents": "1 Why the bridge is closed . . . . . . . . 3\n2 The ferry . . . . . . . . . 5",
}


@pytest.mark.parametrize("name", APPARATUS)
def test_what_is_not_prose_is_left_out(name):
    assert sentences(f"{APPARATUS[name]}\n\n{FIRST}\n\n{APPARATUS[name]}\n\n{SECOND}") == [
        FIRST,
        SECOND,
    ]


def test_a_paper_loses_its_front_and_back_matter_and_keeps_its_headings():
    paper = (
        "---\ntitle: It is a draft.\n---\nSalt and Bridges\nAnn Lee, Harwick Roads Inc.\n\n"
        f"Abstract: {FIRST}\n\n2.1 What comes next?\n{SECOND}\n\n"
        f"References\n\nLee wrote a book on this in 2018.\n\nAppendix A\n\n{FIRST}"
    )
    prose = find_prose(paper)
    assert sentences(paper) == [FIRST, SECOND, FIRST]
    assert [p.heading for p in prose.places] == ["Abstract", "2.1 What comes next?", "Appendix A"]
    assert prose.outlined


@pytest.mark.parametrize("form", ["## {}", "== {} ==", "{}\n---------", "{}", "{}[edit]"])
def test_a_heading_is_known_in_each_form(form):
    prose = find_prose(f"{FIRST}\n\n{form.format('The ferry')}\n{SECOND}")
    assert [(p.position, p.heading) for p in prose.places] == [(0, ""), (2, "The ferry")]
    assert not prose.outlined


@pytest.mark.parametrize("marker", ["1. ", "2) ", "(a) ", "- ", "• "])
def test_a_list_item_loses_its_marker(marker):
    items = ["Close the bridge to all traffic", "Start a ferry for people on foot."]
    assert sentences("Steps\n" + "\n".join(marker + item for item in items)) == items


def test_running_heads_do_not_break_the_sentence_that_they_interrupt():
    story = [f"Pier {n} was found to have a crack that runs down to its foot." for n in range(70)]
    lines = textwrap.wrap(" ".join(story), 50)
    pages = ["\n".join(lines[start : start + 20]) for start in range(0, len(lines), 20)]
    text = "".join(f"{page}\n\n{n}\n\fBridge Survey 2020\n\n" for n, page in enumerate(pages, 1))
    assert sentences(text) == story


@pytest.mark.parametrize(
    "quoted",
    [
        "On Mon, 4 May 2020, Bo <bo@example.com>\nwrote:\n> Is the bridge open to all of us?",
        "-----Original Message-----\nFrom: Bo\nSent: Monday\n\nIs the bridge open to all of us?",
        "From: Bo\nSent: Monday\n\nIs the bridge open to all of us?",
        "Best regards,\nAnn\nThis message is for its addressee alone.",
        "-- \nAnn is the clerk of the council.",
    ],
)
def test_a_mail_is_what_its_sender_wrote(quoted):
    headers = "From: Ann <ann@example.com>\nSubject: Re: the bridge is closed\n to all of us\n"
    assert sentences(f"{headers}\nHi Bo,\n\n{FIRST}\n\n{SECOND}\n\n{quoted}") == [FIRST, SECOND]


def test_a_forwarded_message_is_read():
    mail = f"From: Ann\nTo: Bo\n\n{FIRST}\n\n---- Forwarded message ----\nFrom: Cy\n\n{SECOND}"
    assert sentences(mail) == [FIRST, SECOND]


def test_links_to_other_stories_are_neither_prose_nor_speakers():
    lines = ["The mill burned down.", "READ MORE: Mill was sold", "WATCH: The fire spreads."]
    assert sentences("\n\n".join(lines * 4)) == ["The mill burned down."] * 4


def test_a_comment_in_restructured_text_is_left_out():
    comment = ".. Rules for editors:\n\n   Anyone can add text here.\n\n   Keep it short.\n"
    assert sentences(f"{comment}\nThe mill burned down.\n") == ["The mill burned down."]


def test_a_transcript_keeps_its_speakers_and_loses_its_noise():
    turns = [
        "[00:01] Ann Lee: Um , the {vocalsound} the bridge is , uh , closed . "
        "I I think it 's safe .",
        "Bo: Mm - hmm .",
        "Bo: We need , you know , a f ferry [inaudible]\nby May .",
    ]
    said = ["Ann Lee: The bridge is closed.", "Ann Lee: I think it's safe."]
    assert sentences("\n".join(turns * 2)) == [*said, "Bo: We need a ferry by May."] * 2


def test_a_text_with_no_prose_is_taken_as_it_is():
    assert sentences("Eggs\nMilk") == ["Eggs", "Milk"]
    assert sentences("1 | 2 | 3") == ["1 | 2 | 3"]
