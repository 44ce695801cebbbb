import pytest

from data_pipeline.structure import find_prose
from data_pipeline.summarizing.context import Context


def context(text):
    return Context(find_prose(text))


@pytest.mark.parametrize(
    "quotation",
    [
        '"People repeat one claim. The council stole it. That is a lie," she said.',
        "“People repeat one claim. The council stole it. That is a lie,” she said.",
        "'People repeat one claim. The players' union stole it. That is a lie,' she said.",
        "She said: ‘People repeat one claim. The council stole it. That is a lie.’",
        '"People repeat one claim.\n\n"The council stole it. That is a lie," she said.',
        "she said : ` people repeat one claim . the council stole it . that is a lie . '",
        "' people repeat one claim . the council stole it . that is a lie , ' she said .",
    ],
)
def test_every_sentence_of_a_long_quotation_is_part_of_it(quotation):
    before, after = "The mayor spoke on Monday.", "Work on the players' hall starts in May."
    text = f"{before} {quotation} {after}"
    found = context(text.lower() if quotation.islower() else text)
    assert list(map(found.is_part_of_a_quotation, range(5))) == [False, True, True, True, False]


@pytest.mark.parametrize(
    ("sentence", "torn"),
    [
        ('"We will rebuild it," said Ann Lee.', False),
        ('Ann Lee called the plan "a disgrace" on Monday.', False),
        ("The wall is 6'2\" high and the twins' house is near.", False),
        ('"We will rebuild it by the spring."', True),
    ],
)
def test_a_quotation_needs_its_speaker(sentence, torn):
    found = context(f"The mill burned down. {sentence} Nobody was hurt.")
    assert [found.is_part_of_a_quotation(i) for i in (1, 2)] == [torn, False]


def test_a_quotation_that_is_never_closed_ends_with_its_paragraph():
    found = context('Lee said: "We will rebuild. It takes time.\n\nThe mill opened in 1931.')
    assert list(map(found.is_part_of_a_quotation, range(3))) == [True, True, False]


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("She promised a full review.", True),
        ("This would cost 180 jobs.", True),
        ("But the council refused.", True),
        ("It opened in 1931.", True),
        ('"We will rebuild," she said.', True),
        ("On Monday, he resigned.", True),
        ("When they arrived, the roof had gone.", True),
        ("In addition, a barn was lost.", True),
        ("Thanks to this gift, work can start.", True),
        ('"This is a disaster," said Ann Lee.', True),
        ('"It is gone," said Ann Lee.', False),
        ("It is thought that a spark began the fire.", False),
        ("This week the council will vote.", False),
        ("Ann Lee said that she would rebuild.", False),
    ],
)
def test_a_sentence_that_points_back_needs_the_one_before(sentence, leans):
    found = context(f"The mill burned down. Trains ran late. {sentence}")
    assert found.antecedent(2) == (1 if leans else None)


def test_a_run_of_sentences_about_one_person_leans_on_the_one_that_names_her():
    found = context("It rained. Ann Lee owns the mill. She bought it in May. She is 40.")
    assert list(map(found.antecedent, range(4))) == [None, None, 1, 1]
    assert found.group(3) == [1, 3] and found.group(3, leaning=False) == [3]


def test_a_line_with_no_end_mark_is_a_teaser_only_among_many_that_have_one():
    line, story = "Meet the people who live in the mill", "The old mill burned down on Friday."
    assert not context(f"{f'{story} ' * 10}\n\n{line}").is_usable(10)
    assert context(f"{story}\n\n{line}").is_usable(1)


def test_questions_and_words_to_the_reader_state_nothing():
    found = context("The old mill burned down. Who owns the old mill? Click here for more on it.")
    assert list(map(found.is_usable, range(3))) == [True, False, False]
    assert not context("The whole list is at https://example.org/mills today.").is_usable(0)
    assert not context("The opinions expressed in this column are those of Ann Lee.").is_usable(0)


@pytest.mark.parametrize(
    "dateline",
    ["(CNN)", "(Rolling Stone)", "(CNN) -- ", "LONDON, England (CNN)  -- ", "PARIS (Reuters) - "],
)
def test_a_dateline_is_not_prose(dateline):
    assert find_prose(dateline + "Rain fell on the town.").quoted(0) == "Rain fell on the town."
