"""One assignment in Canvas's REST API: what is read from it, and what is written."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from decimal import Decimal
from typing import IO, Any, TypeVar

from canvasapi.exceptions import CanvasException, InvalidAccessToken, ResourceDoesNotExist
from canvasapi.paginated_list import PaginatedList
from canvasapi.util import combine_kwargs
from msgspec import Struct, ValidationError, convert
from requests import RequestException

from gradelab.classroom.term.canvas.connection import connect
from gradelab.support.errors import InputError

T = TypeVar("T")
# Plain HTTP would show the token to the network, so it is only for this machine.
_ADDRESS = re.compile(
    r"(https://[a-z0-9.-]+(?::\d+)?|http://(?:localhost|127\.0\.0\.1)(?::\d+)?)"
    r"/courses/([\d~]+)/assignments/([\d~]+)(?:[/?#].*)?"
)


class Named(Struct, frozen=True):
    """A user or a group."""

    id: int | None = None
    name: str | None = None
    sortable_name: str | None = None
    sis_user_id: str | None = None
    login_id: str | None = None

    @property
    def listed_name(self) -> str:
        return self.sortable_name or self.name or ""


class Attachment(Struct):
    id: int
    display_name: str
    url: str = ""


class Comment(Struct):
    author_id: int | None = None
    comment: str | None = None


class Submission(Struct):
    """Canvas has one for each student, also for those who handed in nothing."""

    user_id: int
    user: Named = Named()
    group: Named | None = None
    submitted_at: datetime | None = None
    cached_due_date: datetime | None = None  # This student's own.
    late: bool = False
    late_policy_status: str | None = None  # Set by hand in the gradebook.
    seconds_late: float = 0
    excused: bool | None = None
    score: Decimal | None = None
    points_deducted: Decimal | None = None  # By Canvas's own late policy.
    grader_id: int | None = None
    grade_matches_current_submission: bool = True
    attachments: list[Attachment] = []
    submission_comments: list[Comment] = []

    @property
    def due(self) -> datetime | None:
        """The deadline that agrees with how late a teacher has said that the work is, if one has."""
        if self.submitted_at and self.late_policy_status == "late":
            return self.submitted_at - timedelta(seconds=self.seconds_late)
        return self.submitted_at if self.late_policy_status in ("none", "extended") else self.cached_due_date

    @property
    def entered_score(self) -> Decimal | None:
        return None if self.score is None else self.score + (self.points_deducted or 0)

    @property
    def is_scored_as_missing(self) -> bool:
        """Canvas can give missing work a score by itself, which stays when work comes in later."""
        return self.grader_id is None and not (self.submitted_at and self.grade_matches_current_submission)


class Settings(Struct):
    id: int
    name: str
    points_possible: Decimal | None = None
    due_at: datetime | None = None
    grading_type: str = "points"
    group_category_id: int | None = None
    grade_group_students_individually: bool | None = None
    anonymize_students: bool | None = None
    moderated_grading: bool | None = None
    post_manually: bool | None = None


class CanvasError(InputError):
    """A request failed. Others may still succeed."""


class Assignment:
    def __init__(self, url: str) -> None:
        if not (address := _ADDRESS.fullmatch(url.strip().lower().replace(":443/", "/"))):
            raise InputError(
                f"{url} is not an assignment's address in Canvas. Copy it from the browser: "
                "it looks like https://canvas.example.edu/courses/12/assignments/345."
            )
        site, self._course = address[1], f"courses/{address[2]}"
        self._path = f"{self._course}/assignments/{address[3]}"
        self.url, self._requester = f"{site}/{self._path}", connect(site)
        with _explained(self.url):
            self.settings = convert(self._ask("GET", self._path, override_assignment_dates=False), Settings)
            self.deducts_late = False
            with suppress(ResourceDoesNotExist):  # The course never had a late policy.
                policy = self._ask("GET", f"{self._course}/late_policy")["late_policy"]
                self.deducts_late = bool(policy["late_submission_deduction_enabled"])
        if self.settings.anonymize_students:
            raise InputError(f"{self.url} is graded anonymously, so Canvas does not say whose work is whose.")

    def submissions(self, *include: str) -> dict[int, Submission]:
        listed = self._list(f"{self._path}/submissions", Submission, include=list(include))
        return {each.user_id: each for each in listed}

    def submission(self, user: int) -> Submission:
        with _explained("reading the submission"):
            found = self._ask("GET", f"{self._path}/submissions/{user}", include=["submission_comments"])
            return convert(found, Submission)

    def teams(self) -> list[list[int]]:
        """The members of each group whom Canvas gives one grade."""
        category = self.settings.group_category_id
        if not category or self.settings.grade_group_students_individually:
            return []
        groups = self._list(f"group_categories/{category}/groups", Named)
        return [[user.id or 0 for user in self._list(f"groups/{each.id}/users", Named)] for each in groups]

    def download(self, attachment: Attachment, file: IO[bytes]) -> None:
        with _explained("the file"), self._requester._session.get(attachment.url, stream=True) as reply:
            reply.raise_for_status()
            file.writelines(reply.iter_content(1 << 20))

    def upload(self, user: int, name: str, data: bytes) -> int:
        """Store a file for a comment, and return its id."""
        path, session = f"{self._path}/submissions/{user}/comments/files", self._requester._session
        with _explained("uploading the feedback"):
            slot = self._ask("POST", path, name=name, size=len(data))
            reply = session.post(slot["upload_url"], data=slot["upload_params"], files={"file": (name, data)})
            if reply.status_code == 201 and "Location" in reply.headers:
                reply = session.get(reply.headers["Location"])
            reply.raise_for_status()
            return int(reply.json()["id"])

    def grade(self, user: int, **changes: object) -> None:
        with _explained("posting the grade"):
            self._ask("PUT", f"{self._path}/submissions/{user}", prefer_points_over_scheme=True, **changes)

    def _ask(self, method: str, path: str, **fields: object) -> Any:
        return self._requester.request(method, path, _kwargs=combine_kwargs(**fields)).json()

    def _list(self, path: str, kind: type[T], **fields: object) -> list[T]:
        pages = PaginatedList(
            lambda _, each: each, self._requester, "GET", path, _kwargs=combine_kwargs(**fields)
        )
        with _explained(path):
            return [convert(each, kind) for each in pages]


@contextmanager
def _explained(what: str) -> Iterator[None]:
    """Only the kind of failure is shown. A reply's text or a file's address could hold a secret."""
    try:
        yield
    except InvalidAccessToken:
        raise InputError("Canvas refused CANVAS_API_TOKEN. It may have expired.") from None
    except (CanvasException, RequestException) as error:
        status = re.search(r"status code (\d+)|^(\d{3}) \w+ Error", str(error))
        cause = f"HTTP {status[1] or status[2]}" if status else type(error).__name__
        raise CanvasError(f"Canvas failed on {what} ({cause}).") from None
    except (ValidationError, LookupError, TypeError, AttributeError):
        raise CanvasError(f"Canvas's answer on {what} is not in the form that its API documents.") from None
