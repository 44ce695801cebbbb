"""A PDF's columns, margins and footnotes stay out of its sentences."""

import textwrap

import pytest
from reportlab.pdfbase import pdfmetrics, ttfonts

from data_pipeline.errors import InputWarning
from tests.data_pipeline.readers.samples import drawn, pdf_file, write_lines

STORY = [
    "The town council voted on Monday to close the old river bridge after engineers found cracks.",
    "The closure will send about 12,000 drivers a day the long way round, said Mayor Alice Brandt.",
    "A free ferry will carry patients across the river from the East Harwick Medical Centre.",
    "The bridge was built in 1931 and was last repaired some 30 years ago by the county.",
]
TITLE = "The old bridge at Harwick is to close for nine months while both of its piers are mended."
NOTE = "Figures were supplied by the county."


def wrapped(width):
    return textwrap.wrap(" ".join(STORY), width)


@pytest.mark.parametrize(("count", "width"), [(2, 42), (3, 26)])
@pytest.mark.parametrize("shift", [0, 7])
def test_columns_are_read_one_after_another(prose, count, width, shift):
    lines = wrapped(width)
    height = -(-len(lines) // count)

    def draw(canvas):
        write_lines(canvas, [TITLE])
        for i in sorted(range(len(lines)), key=lambda i: i % height):  # row by row
            column, row = divmod(i, height)
            canvas.drawString(60 + column * 500 // count, 720 - 14 * row - shift * column, lines[i])
        canvas.drawString(295, 40, "1")

    assert prose("a.pdf", drawn(draw)) == [TITLE, *STORY]


@pytest.mark.parametrize(("right", "step", "pitch"), [(52, 1, 24), (40, 2, 14), (560, 1, 14)])
def test_line_numbers_are_left_out(prose, right, step, pitch):
    def draw(canvas):
        write_lines(canvas, lines := wrapped(60), pitch=pitch)
        for i in range(0, len(lines), step):
            canvas.drawRightString(right, 750 - pitch * i, str(8 + i))

    assert prose("a.pdf", drawn(draw)) == STORY


@pytest.mark.parametrize("mark", ["[1]", "1)", "1 see:"])
def test_a_sentence_crosses_a_footnote_with_any_number(prose, mark):
    content = pdf_file([wrapped(62)[0], "", "", "", "", f"{mark} {NOTE}"], wrapped(62)[1:])
    assert prose("a.pdf", content)[:4] == STORY


def test_a_bullet_that_the_font_does_not_name_opens_an_item(prose):
    assert prose("a.pdf", pdf_file(["Never:", "• Swim."])) == ["Never:", "Never: Swim."]


def test_line_numbers_count_up_from_page_to_page(prose):
    def page(number):
        def draw(canvas):
            write_lines(canvas, wrapped(40)[5 * number - 5 : 5 * number])
            canvas.drawRightString(45, 694, str(5 * number))

        return draw

    assert prose("a.pdf", drawn(page(1), page(2))) == STORY


@pytest.mark.parametrize(("mark", "kept"), [("2", ""), ("3", "³")])
def test_a_raised_number_goes_only_if_it_has_a_footnote(prose, mark, kept):
    def draw(canvas):
        write_lines(canvas, ["The old tank holds 40 m", *wrapped(60)], pitch=24)
        canvas.drawString(184, 750, "in all.")
        canvas.setFontSize(7)
        canvas.drawString(176.5, 754, mark)
        canvas.drawString(60, 70, f"2 {NOTE}")

    assert prose("a.pdf", drawn(draw))[0] == f"The old tank holds 40 m{kept} in all."


def test_a_page_from_a_browser_keeps_its_list_and_loses_its_stamp(prose):
    def draw(canvas):
        write_lines(canvas, ["1/2/20, 9:57 AM It is a page."], top=780)
        write_lines(canvas, ["Do none of these."])
        write_lines(canvas, ["Swim here.", "Dive here."], 80, 730)
        for height in (733, 719):
            canvas.circle(70, height, 2, stroke=0, fill=1)

    items = ["Do none of these. Swim here.", "Do none of these. Dive here."]
    assert prose("a.pdf", drawn(draw))[1:] == items


def test_numbers_that_open_lines_of_text_stay(prose):
    lines = ["The farm on the hill above the town has", "2 horses, a dog that is old and lame, and"]
    lines += ["3 cows, which are kept in the lower field", "for most of the year."]
    assert prose("a.pdf", pdf_file(lines)) == [" ".join(lines)]


@pytest.mark.parametrize("size", [8, 11])
@pytest.mark.parametrize("cut", range(1, 6))
def test_a_sentence_crosses_a_footnote_and_the_running_heads(prose, size, cut):
    def page(number, lines):
        def draw(canvas):
            write_lines(canvas, ["Harwick Roads. Not for sale."], top=780)
            write_lines(canvas, lines)
            write_lines(canvas, [f"Survey, page {number}"], top=30)
            canvas.setFontSize(size)
            write_lines(canvas, [f"1 {NOTE}"] * (number == 1), top=70)

        return draw

    found = prose("a.pdf", drawn(page(1, wrapped(62)[:cut]), page(2, wrapped(62)[cut:])))
    assert [each for each in found if not each.endswith(NOTE)] == STORY
    assert len(found) == len(STORY) + 1


def test_raised_struck_slanting_and_symbol_letters_are_read_as_seen(prose):
    def draw(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("Vera", "Vera.ttf"))
        left = 60
        for text in ["Give 10", "^6", " cells and ", "~90 ", "50 ", "µ", "g at the ﬁrst visit."]:
            font = "Symbol" if text == "µ" else "Vera", 7 if text[0] == "^" else 11
            canvas.setFont(*font)
            canvas.drawString(left, 754 if text[0] == "^" else 750, text.lstrip("^~"))
            width = canvas.stringWidth(text.lstrip("^~"), *font)
            if text[0] == "~":
                canvas.line(left, 753, left + width, 753)
            left += width
        canvas.line(60, 748.5, left, 748.5)
        canvas.rotate(45)
        canvas.drawString(600, 440, "DRAFT COPY")

    assert prose("a.pdf", drawn(draw)) == ["Give 10⁶ cells and 50 µg at the first visit."]


def test_what_is_white_off_the_page_or_drawn_twice_is_left_out(prose):
    def draw(canvas):
        for left in (60, 60.3):
            write_lines(canvas, ["It will cost 11 million."], left)
        write_lines(canvas, [NOTE], top=-50)
        canvas.setFillGray(1)
        write_lines(canvas, [NOTE], top=600)

    assert prose("a.pdf", drawn(draw)) == ["It will cost 11 million."]


def test_a_note_in_the_margin_follows_the_text(prose):
    def draw(canvas):
        write_lines(canvas, wrapped(55))
        canvas.setFontSize(9)
        write_lines(canvas, ["Tickets are", "sold at the", "town hall."], 420, 740, 11)

    assert prose("a.pdf", drawn(draw)) == [*STORY, "Tickets are sold at the town hall."]


def test_a_broken_word_is_joined_and_a_compound_keeps_its_hyphen(prose):
    content = pdf_file(["It is well known that a well-", "known cook left the old kit-"], ["chen."])
    assert prose("a.pdf", content) == [
        "It is well known that a well-known cook left the old kitchen."
    ]


def test_a_page_without_text_is_reported(prose):
    with pytest.warns(InputWarning, match=r"a\.pdf.*\(2\)"):
        prose("a.pdf", pdf_file(STORY[:1], []))
