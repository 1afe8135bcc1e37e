"""The desk in Chromium, against the real server."""

import json
import shutil

import pytest

from tests.classroom.review.desks import HOSTILE, RunningDesk, upload_of
from tests.classroom.term import Run
from tests.support import need


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def desk(graded, tmp_path_factory):
    """Shared, so each test decides about students or exercises of its own."""
    with RunningDesk(shutil.copytree(graded / "out", tmp_path_factory.mktemp("desk") / "out")) as running:
        yield running


@pytest.fixture
def page(browser, desk):
    """A tab that must end with no error, no breach of the content policy and no request to elsewhere."""
    context, faults = browser.new_context(), []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", lambda message: "status of 400" in message.text or faults.append(message.text))
    context.on("request", lambda sent: sent.url.startswith(desk.address) or faults.append(sent.url))
    yield context.new_page()
    context.close()
    assert not faults


def go(page, key=None, click=None):
    """Press a key or click something, and wait for the page that it leads to."""
    with page.expect_navigation():
        page.keyboard.press(key) if key else page.click(click)


def type_into(page, key, first, second):
    """Fill in the field that `key` leads to, and the next one."""
    page.keyboard.type(key + first)
    page.keyboard.press("Tab")
    page.keyboard.type(second)


def test_a_dispute_is_answered_with_a_comment_on_a_line_and_points(page, desk):
    page.goto(desk.address)
    page.keyboard.type("/soren")
    go(page, "Enter")
    assert page.inner_text("h1") == "Søren Sample"
    failures = page.inner_text("#failures")
    assert "IndexError" in failures and "8675309" in failures and "got [" in failures
    assert HOSTILE in page.inner_text(".raised") and page.locator(".code .k").count()

    type_into(page, "p", "+1.5", "Nearly ")
    page.click(".raised")
    page.keyboard.type(HOSTILE)
    go(page, "Enter")
    assert page.input_value("[data-kind=points] [name=reason]") == "Nearly "  # The other form is kept.
    assert page.inner_text(".listing .comment") == HOSTILE
    page.keyboard.type("p9\n")
    assert page.inner_text(".refusal") == "That is more than the 4 points that there are."
    page.fill("[name=points]", "1,5")
    go(page, "Enter")
    assert page.inner_text("#total") == "2.5 / 7" and "kim" in page.inner_text("#decisions")
    assert not page.locator("#planted").count()

    assert desk.published()["di"] == ("graded", "2.5") and upload_of(desk.out)["di"] == "2.5"
    feedback = (desk.out / "feedback/di.html").read_text("utf-8")
    assert "Nearly" in feedback and "a.py, line 9" in feedback and "675309" not in feedback
    go(page, "u")
    assert desk.published()["di"] == ("graded", "1")


def test_one_comment_and_change_of_points_reaches_a_whole_group(page, desk):
    page.goto(desk.address)
    go(page, "g")
    assert page.locator(".side .size").first.inner_text() == "2"
    go(page, "]")
    assert "same = a + 0" in page.inner_text("#example")
    before = desk.published()
    type_into(page, "c", "It must double.", "1")
    go(page, "Enter")
    assert "Example 1 of " in page.inner_text("#example") and "✓" in page.inner_text(".side a >> nth=0")
    after = desk.published()
    assert {id: total for id, (_, total) in after.items() if after[id] != before[id]} == {
        "bo": "1.8",
        "cy": "2",
    }
    assert "It must double." in (desk.out / "feedback/cy.html").read_text("utf-8")
    page.goto(desk.student("cy"))
    go(page, click="text=Take out of the group")
    assert page.inner_text("#saved span") == "Saved. The student gets 1 of 7."
    assert desk.published() == after | {"cy": before["cy"]}
    go(page, "u")
    go(page, "y")
    go(page, click=".decision button:text('Undo')")
    assert desk.published() == before


def test_marking_by_keyboard_with_names_hidden_and_a_changed_rubric(page, desk):
    assert desk.published()["ann"] == ("held", "4") and "ann" not in upload_of(desk.out)
    page.goto(desk.address)
    go(page, "m")
    assert "Sample" in page.inner_text("#answer")
    go(page, "h")
    page.keyboard.press("Enter")
    assert "press 0" in page.inner_text(".refusal")
    for _ in range(2):
        assert "Sample" not in page.content()
        page.keyboard.type("12" if page.inner_text(".written") == HOSTILE else "1")
        go(page, "Enter")
    assert page.inner_text("#progress").strip() == "All 2 marked"
    book = desk.published()
    assert (book["ann"], book["bo"]) == (("graded", "7"), ("graded", "2.7"))

    page.click("#edit-rubric summary")
    page.fill("#edit-rubric [name=wording] >> nth=0", "Names the cause")
    page.fill("#edit-rubric [name=points] >> nth=0", "1")
    go(page, "Enter")
    desk.published()
    assert (upload_of(desk.out)["ann"], upload_of(desk.out)["bo"]) == ("6", "1.8")
    assert "Names the cause (+1)" in (desk.out / "feedback/bo.html").read_text("utf-8")


def test_the_queue_settles_a_file_a_roster_match_and_an_absence(page, desk):
    assert desk.published()["ed"][0] == "held"
    page.goto(desk.address)
    go(page, "q")
    go(page, click="a:has-text('second.py')")
    assert "return 2 * a" in page.inner_text("pre")
    page.go_back()
    page.select_option("[name=path]", label=page.inner_text("option:has-text('second.py')"))
    go(page, click="text=Grade this file")
    assert desk.published()["ed"] == ("graded", "4")

    go(page, click="text=not on the roster")
    page.fill("[name=row]", "flo sample")
    go(page, "Enter")
    desk.published()
    assert upload_of(desk.out)["flo"] == "4" and "Nothing to settle" in page.inner_text("main")
    go(page, "u")
    go(page, click="text=submitted nothing")
    page.fill("[name=score]", "3")
    page.fill("[name=reason]", "Handed in on paper")
    go(page, "Enter")
    assert desk.published()["flo"] == ("graded", "3")


def test_two_tabs_lose_nothing_and_show_their_conflict(page, desk):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(desk.student("stranger"))
    for tab, points in ((page, "-1"), (other, "-2")):
        type_into(tab, "p", points, "Style")
        go(tab, "Enter")
    assert other.locator("#decisions .conflict").count() == 2 and desk.published()["stranger"][0] == "held"
    go(other, click="#decisions .conflict:has-text('-1 point') >> text=Keep this one")
    assert desk.published()["stranger"] == ("graded", "3")


def test_keys_typed_while_an_answer_loads_count_and_a_share_has_an_end(browser, room):
    with RunningDesk(room / "out") as desk, browser.new_context() as context:
        page = context.new_page()
        page.clock.install()
        page.goto(desk.address + "mark")
        second = "bo" if "Ann" in page.inner_text("#answer") else "ann"
        # The first answer is saved only after the last key.
        waiting = []
        page.route("**/decide", lambda route: waiting.append(route), times=1)
        page.keyboard.type("1\n12cWell put\n")
        waiting[0].continue_()
        page.wait_for_selector("#done")
        desk.published()
        assert "Gives an example (+1)" in (
            feedback := (desk.out / f"feedback/{second}.html").read_text("utf-8")
        )
        assert "Names overfitting (+2)" in feedback and "Well put" in feedback

        assert page.is_visible("#saved")
        page.clock.fast_forward(7000)
        assert page.is_hidden("#saved")
        go(page, "u")
        page.goto(desk.address + "mark?number=1&last=1")
        type_into(page, "n", "Too long", "-0.5\n3\n1\n")
        assert "end of your share" in page.inner_text("#done") and "1 of 2" in page.inner_text("#progress")
        go(page, "k")
        assert page.inner_text("output") == "1.5"


def test_a_notebooks_error_and_comment_name_the_line_that_the_listing_shows(browser, room, gradelab, write):
    cells = [
        ("markdown", "# Mine"),
        ("code", "def triple(a):\n    return 3 * a"),
        ("code", "def double(a):\n    return a[5]"),
    ]
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {},
        "cells": [{"cell_type": kind, "source": text, "metadata": {}} for kind, text in cells],
    }
    write(room, {"class/ann/a.ipynb": json.dumps(notebook), "class/bo/a.py": ""})
    with (
        RunningDesk(Run(gradelab, room, "class", "new", "--exercise=a").out) as desk,
        browser.new_context() as context,
    ):
        page = context.new_page()
        page.goto(desk.student("ann"))
        assert "cell 3, line 2" in page.inner_text("#failures")
        assert (page.inner_text(".raised").strip(), page.get_attribute(".raised", "value")) == (
            "return a[5]",
            "2",
        )
        page.click(".raised")
        page.keyboard.type("Too far\n")
        assert "a.ipynb, cell 3, line 2: Too far" in page.inner_text("#decisions")


def test_no_page_is_wider_than_a_phone(page, desk):
    page.set_viewport_size({"width": 360, "height": 700})
    for address in (
        desk.student("di"),
        *(
            desk.address + name
            for name in ("", "groups", "mark", "queue", "queue/accept?kind=no-submission", "history")
        ),
    ):
        assert page.goto(address).ok
        assert page.evaluate("document.documentElement.scrollWidth") == 360, address
