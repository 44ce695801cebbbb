"""The two pages: what they hold, and how they answer a pointer and a keyboard in a browser."""

import json
import shutil
import types

import numpy as np
import pytest
from bs4 import BeautifulSoup
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from aes.reading import Reading, windows
from aes.settings import Selection
from data_pipeline import Summary, tokenize
from data_pipeline.summarizing import pipeline
from deats.decoding.explanation import Explanation
from experiments.explain import abstract, extract

MARKUP = "</script><script>alert(1)</script> <img src=x> {{ 7 * 7 }} &amp;"


def abstract_page(source="Dam bursts\n\nAnn ran. Bob hid.", read=6, steps=3, stages=2, **changes):
    """Token t attends to word t + 1, stage s weighs word s, and the second token is generated."""
    text = tokenize(source)
    fields = {
        "summary": Summary((source,) if source else (), read, len(text.tokens)),
        "text": text,
        "positions": list(range(read)),
        "tokens": text.tokens[1 : steps + 1],
        "attention": 0.8 * np.eye(steps, read, 1) + 0.2 * np.eye(steps, read),
        "generation": np.full(steps, 0.25),
        "copied": np.where(np.arange(steps) == 1, 0.1, 0.9),
        "importance": 0.5 * np.eye(stages, read),
        "stage_length": 2,
    }
    model = types.SimpleNamespace(
        explain=lambda _: [Explanation(**fields | changes)],
        settings=types.SimpleNamespace(pointer=bool(stages)),
    )
    return abstract.page(model, text, source[:80])


def extract_page(source="It rained. Ann ran. Bob hid. It stopped. All left. The end.", weight=1):
    """Windows are of four sentences, and each sentence attends to its window's first."""
    text = tokenize(source)
    count = len(text.sentence_ends)
    blocks = {
        each: weight * np.eye(each.end - each.start)[[0] * (each.end - each.first)]
        for each in windows(count, 4)
    }
    reading = Reading(text, np.arange(count) / 10, len(text.tokens), blocks)
    model = types.SimpleNamespace(read=lambda _: [reading])
    (result,) = pipeline.summarize(text, Selection(sentences=2), rater=model)
    model.summarize = lambda _: [result.summary]
    return extract.page(model, text, source[:80])


def texts(page, selector):
    return [each.text.strip() for each in BeautifulSoup(page, "html.parser").select(selector)]


def test_an_abstract_is_set_out_by_stages_beside_what_was_and_was_not_read():
    page = abstract_page()
    assert texts(page, "button") == ["Stage 1", "bursts", ".", "Stage 2", "ann"]
    assert texts(page, "button.generated") == texts(page, ".added") == ["."]
    assert texts(page, "#article > p") == ["Dam bursts.", "Ann ran."]
    assert texts(page, "#article details > *") == ["3 tokens not given to the decoder", "Bob hid."]


def test_an_extract_has_each_sentences_probability_and_marks_the_chosen():
    page = extract_page()
    assert texts(page, ".probability") == ["0.00", "0.10", "0.20", "0.30", "0.40", "0.50"]
    assert texts(page, ".chosen .cell") == ["All left.", "The end."]
    assert [view["start"] for view in json.loads(*texts(page, "#views"))] == [0, 0, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("write", "arguments", "said", "absent"),
    [
        (abstract_page, {"stages": 0}, "no secondary encoder", "button.importance"),
        (abstract_page, {"stages": 0}, "no pointer", ".hint .generated"),
        (abstract_page, {"importance": np.zeros((2, 6))}, "all but skipped every word", "canvas"),
        (abstract_page, {"steps": 0, "stages": 0}, "is its own summary", "button"),
        (abstract_page, {"source": "", "read": 0, "steps": 0, "stages": 0}, "is empty", ".cell"),
        (extract_page, {"source": ""}, "is empty", ".cell"),
        (extract_page, {"weight": 0}, "no attention between sentences", "canvas"),
    ],
)
def test_a_page_says_what_the_model_or_the_text_lacks(write, arguments, said, absent):
    page = write(**arguments)
    assert said in page and not texts(page, absent)


@pytest.mark.parametrize("write", [abstract_page, extract_page])
def test_markup_stays_text_and_nothing_is_fetched(write):
    page = write(MARKUP)
    assert texts(page, "h1") == [MARKUP] and MARKUP in texts(page, "#summary .prose")[0]
    assert len(texts(page, "script")) == 2 and not texts(page, "[src], link")
    assert json.loads(*texts(page, "#views"))


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1280,900"):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


class Visit:
    """A page, open in the browser."""

    def __init__(self, browser, page, folder):
        path = folder / "page.html"
        path.write_text(page, encoding="utf-8")
        browser.get(path.as_uri())
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def point(self, selector):
        ActionChains(self.browser, duration=0).move_to_element(self.find(selector)).perform()

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def shaded(self):
        """The cells that have a colour, the deepest first."""
        return self.browser.execute_script("""
            const depth = (cell) => getComputedStyle(cell).backgroundColor.match(/[\\d.]+/g)[3];
            return [...document.querySelectorAll(".cell")].filter((cell) => depth(cell) > 0)
                .sort((a, b) => depth(b) - depth(a)).map((cell) => cell.textContent);
        """)


@pytest.mark.slow
def test_pointing_at_a_word_or_a_stage_shades_the_article(browser, tmp_path):
    visit = Visit(browser, abstract_page(), tmp_path)
    visit.point('[data-view="2"]')
    assert visit.shaded() == ["Ann", "."] and "“ann” was copied: 90%" in visit.find("#note").text
    visit.point(".stage + .stage .importance")
    assert visit.shaded() == ["bursts"] and "Stage 2" in visit.find("#note").text
    visit.find("button.generated").click()
    visit.point('[data-view="0"]')
    assert visit.shaded() == ["bursts", "Dam"]
    visit.point("h1")
    assert visit.shaded() == [".", "bursts"] and "was generated" in visit.find("#note").text

    visit = Visit(browser, abstract_page(), tmp_path)
    visit.press(Keys.TAB, Keys.RIGHT, Keys.RIGHT)
    assert visit.shaded() == ["bursts"]
    visit.press(Keys.END)
    assert visit.shaded() == ["Ann", "."]
    visit.press(Keys.TAB, Keys.ENTER)
    assert visit.find("details p").text == "Bob hid." and not browser.get_log("browser")


@pytest.mark.slow
def test_pointing_at_a_sentence_shades_those_of_its_window(browser, tmp_path):
    visit = Visit(browser, extract_page(), tmp_path)
    visit.press(Keys.TAB, Keys.ENTER, Keys.DOWN)  # by the summary's link to sentence 5
    assert visit.shaded() == ["Bob hid."] and visit.find("#window").text == "3 to 6"
    assert "Sentence 6 has a probability of 0.50, and is in" in visit.find("#note").text
    visit.point("#sentence-2")
    assert visit.shaded() == ["It rained."] and visit.find("#window").text == "1 to 4"
    row = "return [...matrix.getContext('2d').getImageData(0, 500, 600, 1).data]"
    assert browser.execute_script(row)[3::4][75::150] == [255, 0, 0, 0]  # each column's opacity
    assert not browser.get_log("browser")
