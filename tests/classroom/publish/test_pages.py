"""class.html and the feedback pages, in a real browser."""

import io
import shutil
from datetime import datetime
from decimal import Decimal
from urllib.parse import unquote

import pytest

from gradelab.classroom.batch.decisions.kinds import CommentMade
from gradelab.findings import Finding, Kind
from tests.classroom.publishing import Published, check, report, student
from tests.support import need

HOSTILE = """</title></pre></script>"'><img id=planted src=x onerror="document.title='ran'">{{ 7*7 }}&amp;"""
UNSCALED = {"mistake": "no-scaling", "hint": "Divide by 1 - p.", "message": "out[0] is 1, should be 2"}


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    """A tab that must end with no error, and with no request for anything but the pages themselves."""
    tab, faults = browser.new_page(offline=True), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield tab
    tab.close()
    assert not faults


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """250 students, of whom every fifth did not scale and two forgot to return, and one who is absent."""

    def work(number):
        scaled = check(8, 8, title="Scales") if number % 5 else check(0, 8, title="Scales", **UNSCALED)
        slip = {"mistake": "returns-none", "message": "is None"} if number < 3 else {}
        notes = {"In one sentence": "Noise averages out."} if number == 7 else {}
        return report(a=[scaled, check(0 if slip else 2, 2, title="Returns", notes=notes, **slip)])

    students = [student(f"s{n}", work(n), name="Zoë Park" if n == 240 else "") for n in range(1, 251)]
    roster = "\n".join(f"s{number}" for number in range(1, 252))
    return Published(tmp_path_factory.mktemp("class"), students, roster=roster).out


def column(page, number):
    return page.locator(f"#table tbody td:nth-child({number})").all_inner_texts()


def words(page, selector):
    return " ".join(page.inner_text(selector).split())


def test_the_class_page_says_what_to_reteach(page, out):
    page.goto((out / "class.html").as_uri())
    assert page.locator(".mistake h3").all_inner_texts() == ["no-scaling in a", "returns-none in a"]
    assert words(page, ".mistake >> nth=0").startswith("50 of 250 no-scaling in a Divide by 1 - p. s5 · s10")
    assert words(page, ".figures") == "250 graded 1 no score 8.38 mean 10 median"
    assert page.locator(".histogram div").all_text_contents() == ["", "", "50", *[""] * 5, "2", "198"]
    assert words(page, "#checks table") == "Scales 50 failed 80% Returns 2 failed 99%"
    assert "Noise averages out. s7" in words(page, "#words")
    assert "no submission is known to be theirs. s251: no score" in words(page, "#attention")


def test_the_table_sorts_filters_and_links(page, out):
    page.goto((out / "class.html").as_uri())
    page.click("#table th >> text=total")
    assert column(page, 4)[49:53] == ["2", "8", "8", "10"]
    page.click("#table th >> text=total")
    page.click("#more")
    totals = column(page, 4)
    assert (len(totals), totals[0], totals[-2:]) == (251, "10", ["2", ""])

    page.click("text=List all 50")
    assert set(column(page, 1)) == {f"s{number}" for number in range(5, 251, 5)}
    page.click("#clear")
    page.fill("#search", "zoe")
    assert column(page, 1) == ["s240"]

    page.click("#table a")
    page.wait_for_url("**/feedback/s240.html")
    assert (page.inner_text("h1"), words(page, "#total")) == ("Zoë Park", "2 / 10")
    assert words(page, ".cause") == "Not passed: Scales out[0] is 1, should be 2 Hint: Divide by 1 - p."
    page.click("text=1 of 2 checks passed")
    assert words(page, ".checks") == "Scales failed, 0 / 8 Returns 2 / 2"


def test_text_from_users_stays_text_and_fits_a_phone(page, tmp_path):
    text = HOSTILE + "w" * 90
    texts = dict.fromkeys(("title", "message", "mistake", "hint", "output"), text)
    work = report(a=[check(0, 1, notes={text: text}, **texts)])
    work[0].load_error = text + "!"
    hostile = student(f"#?%41{text}", work, name=text)
    hostile.source = f"x = 1  # {text}"
    hostile.work.origins = {"a.py": text}
    hostile.work.attention = [
        Finding(Kind.OTHER, text),
        Finding(Kind.COLLISION, "A classmate's file"),
    ]
    adjustments = 'name,points,reason\n"{0}",1,"{0}"'.format(text.replace('"', '""'))
    decisions = [CommentMade(hostile.submitter.id, "a", hostile.source, text, "a.py", 1)]
    run = Published(tmp_path, [hostile], adjustments=adjustments, decisions=decisions)

    def assert_inert(times_shown):
        assert page.locator("#planted").count() == 0
        assert page.text_content("body").count(text) >= times_shown
        assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((run.out / "class.html").as_uri())
    assert_inert(9)
    page.click("#table a")
    page.wait_for_url("**/feedback/*")
    assert unquote(page.url).endswith(next(run.out.glob("feedback/*")).name)
    assert_inert(15)
    assert "classmate" not in page.content()


def test_a_plot_travels_inside_the_page_and_stays_readable_on_a_phone(page, tmp_path):
    from PIL import Image

    Image.new("RGB", (900, 400)).save(picture := io.BytesIO(), "png")
    plotted = student("s1")
    plotted.plot = picture.getvalue()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((Published(tmp_path, [plotted]).out / "feedback/s1.html").as_uri())
    assert page.evaluate("document.images[0].naturalWidth") == 900
    assert page.evaluate("document.images[0].width") > 600
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_back_returns_to_the_same_view_and_focus_follows_the_keyboard(page, out):
    page.goto((out / "class.html").as_uri())
    page.press("#hardest >> text=50 failed", "Enter")
    assert page.evaluate("document.activeElement.id") == "clear"
    for _ in range(2):
        page.click("#table th >> text=student")
    page.fill("#search", "s2")
    page.click("nav >> text=Students")
    shown = column(page, 1)
    assert shown == [f"s{number}" for number in (*range(250, 199, -5), 25, 20)]

    page.click("#table a")
    page.wait_for_url("**/feedback/s250.html")
    page.go_back()
    assert (column(page, 1), page.input_value("#search")) == (shown, "s2")
    assert page.evaluate("document.activeElement.innerText") == "s250"
    page.press("#clear", "Enter")
    assert page.evaluate("document.activeElement.id") == "search"
    page.fill("#search", "")
    page.press("#more", "Enter")
    assert page.evaluate("document.activeElement.cells[0].innerText") == "s51"
    heading, frame = (page.locator(each).first.bounding_box() for each in ("#table th", ".scroll"))
    assert heading["y"] == pytest.approx(frame["y"], abs=2)


def test_search_finds_names_typed_plainly_and_logins(page, tmp_path):
    names = {"1": "Jan Przykład", "2": "Søren Yılmaz", "3": "Eva Weiß", "4": "Pat O’Test"}  # noqa: RUF001
    roster = "id,username,name\n" + "".join(f"{id},login{id}x,{name}\n" for id, name in names.items())
    page.goto((Published(tmp_path, list(map(student, names)), roster=roster).out / "class.html").as_uri())
    typed = {
        "przyklad": "1",
        "Przykład": "1",
        "yilmaz soren": "2",
        "weiss": "3",
        "o'test": "4",
        "LOGIN3X": "3",
    }
    for text, id in typed.items():
        page.fill("#search", text)
        assert column(page, 1) == [id], text


def test_the_class_page_hides_no_figure_mistake_or_word(page, tmp_path):
    sentence = "Long. " * 400 + "The end."
    slip = {"mistake": "changes-input", "hint": "Copy it first."}
    blocked = check(0, 3, title="Later", outcome="blocked")
    students = [
        student("s1", report(a=[check(0, 1, notes={"Why": sentence}, **slip), blocked], b=[check(1, 1)])),
        student("s2", report(a=[check(0, 1), blocked], b=[check(0, 1, **slip)])),
    ]
    run = Published(tmp_path, students, exercises=("a", "b"))
    page.goto((run.out / "class.html").as_uri())
    assert words(page, ".mistake") == "2 of 2 changes-input in a (1), b (1) Copy it first. s1 · s2"
    assert page.locator("#checks td.number").all_text_contents() == ["0%", "0%", "50%"]
    assert "2 blocked" in page.text_content("#checks") and "was not run, because" in words(page, "#checks")
    assert sentence in page.text_content("#words")
    page.goto((run.out / "feedback/s1.html").as_uri())
    assert "1 more check, worth 3 of the points, was not run" in words(page, "#exercise-a")


@pytest.mark.parametrize(
    ("adjustment", "steps", "total"),
    [
        ("9,-1", ["8", "-1.6", "+2.6", "-1"], "8"),
        (",-7", ["8", "-1.6", "-7", "+0.6"], "0"),
        ("0,", ["8", "-1.6", "-6.4"], "0"),
    ],
)
def test_the_steps_on_a_page_add_up_to_its_total(page, tmp_path, adjustment, steps, total):
    late = student("s1", 8, submitted_at=datetime(2026, 2, 6, 9, 5))
    policy = {"deadline": "2026-02-04", "percent_per_day": 10}
    run = Published(tmp_path, [late], late=policy, adjustments=f"student,score,points\ns1,{adjustment}")
    page.goto((run.out / "feedback/s1.html").as_uri())
    shown = [text.strip() for text in page.locator(".step .number").all_inner_texts()]
    assert (shown, sum(map(Decimal, shown)), words(page, "#total")) == (
        steps,
        Decimal(total),
        f"{total} / 10",
    )
    assert "Submitted Fri 6 Feb 2026, 09:05" in words(page, "header")


def test_a_score_by_hand_has_a_maximum_and_a_scaled_upload_is_explained(page, tmp_path):
    roster = "Username,Last Name,HW 1 [Total Pts: 100 Score] |7\ns1,A,\ns2,B,\ns3,C,"
    adjustments = "student,score\ns2,7\ns3,7"
    run = Published(tmp_path, [student("s1"), student("s3", [])], roster=roster, adjustments=adjustments)
    for id, total, uploaded in (("s1", "8.5", "85"), ("s2", "7", "70"), ("s3", "7", "70")):
        page.goto((run.out / f"feedback/{id}.html").as_uri())
        assert words(page, "#total") == f"{total} / 10"
        assert words(page, "#scaled").endswith(f"out of 100 {uploaded} / 100")
        assert "could be graded" not in page.content()


def test_a_comment_stands_under_its_line_of_the_students_code(page, tmp_path):
    author = student("s1")
    author.source = '\ndef f(x):\n    """Two\n    lines."""\n    return x < 1\n'
    comments = [
        CommentMade("s1", "a", author.source, "Too short.", "a.py", 4),
        CommentMade("s1", "a", "other", "Old.", "a.py", 1),
    ]
    run = Published(tmp_path, [author], decisions=comments)
    page.goto((run.out / "feedback/s1.html").as_uri())
    lines = page.locator(".listing li, .listing .comment").all_text_contents()
    assert lines == ["", "def f(x):", '    """Two', '    lines."""', "Too short.", "    return x < 1"]
    assert page.locator(".code >> nth=1").get_attribute("start") == "5"
