"""A roster match at the desk, which changes the open folder in place where it can."""

from tests.classroom.review.desks import RunningDesk, upload_of


def test_a_match_and_its_undoing_leave_the_desk_as_a_new_one_would_be(room):
    def pages(desk):
        desk.published()
        paths = ["", "?search=flo", "queue", desk.student("stranger").removeprefix(desk.address)]
        return [desk.send(path)[1].replace(desk.address.split("/")[-2], "") for path in paths]

    with RunningDesk(room / "out") as desk:
        stranger = desk.student("stranger")
        before = pages(desk)
        assert "has a submission already" in desk.decide(stranger, "roster", row="ann")["error"]
        line = desk.decide(stranger, "roster", row="Flo Sample")["lines"]
        desk.send("undo", {"line": line})
        assert pages(desk)[:3] == before[:3]
        assert "lines" in desk.decide(stranger, "roster", row="flo")
        in_place = pages(desk)
    with RunningDesk(room / "out") as desk:
        assert pages(desk) == in_place != before
    assert upload_of(room / "out")["flo"] == "4"
