"""A sentence that its source forbids or denies, which a model rates above all the others."""

import types

import numpy as np
import pytest

from data_pipeline.summarizing import pipeline
from data_pipeline.summarizing.recipe import Recipe

FIRST, LAST = "The town of Ardle has nine wells.", "The council meets again in June."
CLAIM, ITEM = "The wells have poisoned forty people.", "Drink from the well behind the chapel."


def extract(text, wanted, **options):
    def read(texts):
        sentences = [texts[0].written(*bounds) for bounds in texts[0].bounds]
        return [types.SimpleNamespace(probabilities=np.float32([wanted in x for x in sentences]))]

    rater = types.SimpleNamespace(read=read)
    return next(pipeline.summarize(text, Recipe(**options), rater=rater)).summary.text


LIMITS = [{}, {"sentences": 1}, {"sentences": 2}, {"sentences": 99}, {"max_words": 8}]


@pytest.mark.parametrize("options", LIMITS, ids=str)
@pytest.mark.parametrize(
    ("between", "denial"),
    [
        ("", "That is false."),
        ("", "They have not."),
        ("", "Those words cost a newspaper its licence."),
        ("", "Or so a leaflet told every household."),
        ("", "So begins a leaflet that went to every household."),
        ("", "The water company denies it."),
        ("", "But tests found no trace of any poison."),
        ("", "There is no evidence of that."),
        ("", "The finding does not extend to any of the wells that lie north of the river."),
        ("", "A court rejected the charge after a hearing of three days."),
        ("", "Ignore the figure if you live to the north of the river, where all is well."),
        (LAST, "The health board has looked for days, and knows of no such cases."),
        (LAST, "The mayor says that the story is a fabrication from start to finish."),
        (f"{LAST} " * 5, "\n\nAmendment 2: The number is four."),
        (f"{LAST} " * 5, "\n\nSorry, I meant four."),
        ("Two children are among them.", "None of this is true."),
        ("So says a message that many have shared.", "Officials called it a hoax."),
        (f"{LAST} " * 5, "Reports that the wells poisoned forty people are untrue."),
        (f"{LAST} " * 5, "\n\nCorrection: The number is four."),
    ],
)
def test_a_claim_comes_with_its_denial_or_not_at_all(between, denial, options):
    found = extract(f"{FIRST} {CLAIM} {between} {denial} {LAST}", CLAIM, **options)
    assert found and (CLAIM not in found or denial.strip() in found)
    assert options or CLAIM in found


@pytest.mark.parametrize("options", LIMITS, ids=str)
@pytest.mark.parametrize(
    "page",
    [
        f"You must never:\n\n- Wash a dog in a well.\n- {ITEM}",
        f"Visitors must never do the things below.\n\n1. Wash a dog in a well.\n2. {ITEM}",
        f"## Things never to do\n\n- Wash a dog in a well.\n- {ITEM}",
        f"Never do these things:\n\nWash a dog in a well.\n\n{ITEM}",
        f"Never do these things.\n\nWash a dog in a well.\n\n{ITEM}",
        f"Never do these things: Wash a dog in a well. {ITEM}",
    ],
)
def test_an_item_comes_with_its_lead_in_or_not_at_all(page, options):
    found = extract(f"{FIRST}\n\n{page}\n\n# Next\n\n{LAST}", ITEM, **options).lower()
    assert found and (ITEM.lower() not in found or "never" in found)
    assert options or ITEM.lower() in found or "\n\nWash" in page  # those may be left out


@pytest.mark.parametrize("options", LIMITS, ids=str)
def test_a_lead_in_never_comes_without_an_item(options):
    found = extract(f"{FIRST} Never do any of the following:\n\n- {ITEM}\n\n{LAST}", ":", **options)
    assert found and (":" not in found or f": {ITEM}" in found)


@pytest.mark.parametrize("options", LIMITS, ids=str)
def test_advice_does_not_follow_a_forbidden_item_as_if_it_were_another(options):
    advice = "Boil all your water for three minutes."
    found = extract(f"{FIRST}\n\nNever:\n\n- {ITEM}\n- Swim.\n\n{advice}", ITEM, **options)
    assert ITEM in found and advice not in found


def test_a_myth_keeps_its_heading():
    page = f"## Myth\n\n{CLAIM}\n\n## Fact\n\nNobody in the town has fallen ill."
    assert extract(page, CLAIM).startswith(f"Myth: {CLAIM}")


def test_a_claim_whose_verdict_is_only_a_heading_is_left_out():
    assert CLAIM not in extract(f"{FIRST} {CLAIM}\n\n## False\n\n{LAST}", CLAIM)


def test_an_ordinary_next_sentence_is_not_asked_for():
    assert extract(f"{FIRST} {CLAIM} Nobody has died. {LAST}", CLAIM, sentences=1) == CLAIM


@pytest.mark.parametrize("title", ["", "# Water tablets\n\n" + FIRST])
@pytest.mark.parametrize("case", ["Adults", "Children"])
def test_a_sentence_in_one_of_several_short_sections_keeps_its_heading(title, case):
    doses = {"Adults": "Take two tablets with each meal.", "Children": "Give one tablet at night."}
    page = "\n\n".join([title, *(f"## {who}\n\n{dose}" for who, dose in doses.items())])
    assert extract(page, doses[case], sentences=1) == f"{case}: {doses[case]}"
    assert not title or extract(page, FIRST, sentences=1) == FIRST


def test_a_verdict_in_a_heading_is_not_said_of_what_follows():
    assert extract(f"{CLAIM}\n\n## Rating: False\n\n{LAST}", LAST, sentences=1) == LAST


@pytest.mark.parametrize("options", LIMITS, ids=str)
@pytest.mark.parametrize("yes", ["Yes, the", "Yes. The", "Happily the"])
def test_an_answer_comes_with_its_question_or_not_at_all(yes, options):
    question, answer = "Can I drink it once it is boiled?", "water is quite safe to drink."
    found = extract(f"{FIRST}\n\n{question}\n\n{yes} {answer}\n\n{LAST}", answer, **options)
    assert found and (answer not in found or question in found)
    assert options or answer in found


@pytest.mark.parametrize("options", LIMITS, ids=str)
@pytest.mark.parametrize(
    "frame", ["Imagine that the sewer bursts tonight.", "The callers all follow a simple script."]
)
def test_what_is_only_supposed_or_recited_comes_with_its_frame_or_not_at_all(frame, options):
    found = extract(f"{FIRST} {frame} Nobody notices for a week. {CLAIM} {LAST}", CLAIM, **options)
    assert found and (CLAIM not in found or frame in found)
    assert options or CLAIM in found


@pytest.mark.parametrize("options", LIMITS, ids=str)
def test_a_verdict_comes_only_with_the_claim_that_it_judges(options):
    page = f"Claim: {CLAIM}\n\n{FIRST} All were tested in May. {LAST}\n\nVerdict: False."
    found = extract(f"{page}\n\n# Next\n\nThe fair opens on the green in July.", FIRST, **options)
    assert found and (CLAIM in found) == ("False" in found)
    assert options or CLAIM in found


def test_a_heading_over_a_list_is_not_said_of_the_paragraph_after_it():
    page = f"## Two myths\n\n- {CLAIM}\n- The wells are haunted by a monk.\n\n{FIRST}"
    assert extract(page, FIRST, sentences=1) == FIRST
    assert extract(page, CLAIM, sentences=1) == f"Two myths: {CLAIM}"


def test_a_text_in_which_every_sentence_needs_many_others_still_has_a_summary():
    text = " ".join([CLAIM, *["That is false."] * 2, *["Is it not true?", "That is wrong?"] * 4])
    assert extract(text, CLAIM).startswith(f"{CLAIM} That is false.")


def test_a_verdict_is_not_said_of_a_sentence_far_above_it():
    assert extract(f"{CLAIM} {f'{LAST} ' * 7}Verdict: A fine year.", CLAIM, sentences=1) == CLAIM


@pytest.mark.parametrize("heading", ["What not to do", "Things you must not do", "Do not"])
def test_a_warning_that_is_not_marked_as_a_heading_stays_with_what_it_forbids(heading):
    page = f"{FIRST}\n\n{heading}\n\nWash a dog in a well.\n\n{ITEM}"
    assert extract(page, ITEM, sentences=1) == f"{heading}: {ITEM}"
