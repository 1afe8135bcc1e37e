"""A small Canvas on loopback, written from its API's documentation and source, and its file store.

The store is a second server, so it stands for another host.
"""

import json
import re
import threading
from datetime import datetime
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from math import ceil
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "7~sample-token-0123456789"
TEACHER = 900
DUE = "2026-02-04T23:59:59Z"
ASSIGNMENT = "/api/v1/courses/12/assignments/345"
PAGE_SIZE = 3  # Canvas caps per_page at a number that it does not state.


class Site:
    """Passes each request to `answer(method, path, fields, headers, body)`, and remembers it."""

    def __init__(self, answer):
        self.requests = requests = []

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                address = urlsplit(self.path)
                is_form = "urlencoded" in self.headers.get("Content-Type", "")
                fields = parse_qs(f"{address.query}&{body.decode() if is_form else ''}")
                requests.append((self.command, self.path, str(self.headers), body))
                reply = answer(self.command, address.path, fields, self.headers, body)
                if reply is None:
                    return  # The connection closes without a reply.
                status, content, *headers = reply
                data = content if isinstance(content, bytes) else json.dumps(content).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            do_GET = do_POST = do_PUT = respond

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class Canvas:
    def __init__(self):
        self.site, self.store = Site(self._answer), Site(self._answer_as_store)
        self.url = self.site.url + ASSIGNMENT.removeprefix("/api/v1")
        self.settings = {"id": 345, "name": "HW 1", "points_possible": 8.0, "due_at": DUE}
        self.late_percent = 0  # Of the points possible, for each started day.
        self.submissions, self.groups, self.files = {}, {}, {}
        # Functions of (method, path, carry_out). The first to return something but False has replied.
        self.mishaps = []
        self._ids = count(5000)

    def close(self):
        self.site.close()
        self.store.close()

    def enrol(self, user, name, **fields):
        first, last = name.split()
        person = {"id": user, "name": name, "sortable_name": f"{last}, {first}", "login_id": first.lower()}
        self.submissions[user] = {
            "user_id": user,
            "user": person,
            "group": {"id": None, "name": None},
            "cached_due_date": DUE,
            "submission_comments": [],
            "grade_matches_current_submission": True,
            "late": False,
            **dict.fromkeys(["attempt", "submitted_at", "excused", "score", "points_deducted", "grader_id"]),
            **fields,
        }

    def hand_in(self, user, files, when="2026-02-03T12:00:00Z"):
        attachments = [self._keep(name, text.encode()) for name, text in files.items()]
        group = self._group_of(user)
        for member in self.groups.get(group, [user]):
            each = self.submissions[member]
            each.update(attempt=(each["attempt"] or 0) + 1, submitted_at=when, attachments=attachments)
            each.update(
                late=when > each["cached_due_date"], grade_matches_current_submission=each["score"] is None
            )
            each["group"] = {"id": group, "name": group and f"Team {group}"}

    def grade(self, user, score, grader=TEACHER):
        each = self.submissions[user]
        each.update(grader_id=grader, grade_matches_current_submission=True, points_deducted=None)
        if each["late"] and self.late_percent:
            times = [datetime.fromisoformat(each[key]) for key in ("submitted_at", "cached_due_date")]
            days = ceil((times[0] - times[1]).total_seconds() / 86400)
            each["points_deducted"] = days * self.late_percent * self.settings["points_possible"] / 100
        each["score"] = score - (each["points_deducted"] or 0)

    def scores(self):
        return {user: each["score"] for user, each in self.submissions.items() if each["score"] is not None}

    def pages(self, user):
        comments = self.submissions[user]["submission_comments"]
        return [self.files[id].decode() for comment in comments for id in comment.get("files", ())]

    def _keep(self, name, data):
        self.files[id := next(self._ids)] = data
        return {
            "id": id,
            "display_name": name,
            "size": len(data),
            "url": f"{self.site.url}/files/{id}/download",
        }

    def _group_of(self, user):
        return next((group for group, members in self.groups.items() if user in members), None)

    def _answer(self, method, path, fields, headers, _):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"errors": [{"message": "Invalid access token."}]}, {"WWW-Authenticate": "Bearer"}
        for mishap in self.mishaps:
            if (reply := mishap(method, path, lambda: self._route(method, path, fields))) is not False:
                return reply
        return self._route(method, path, fields)

    def _route(self, method, path, fields):
        number = int((re.findall(r"\d+", path) or [0])[-1])
        match method, re.sub(r"/\d+", "/N", path.replace(ASSIGNMENT, "A")):
            case "GET", "A":
                return 200, self.settings
            case "GET", "/api/v1/courses/N/late_policy" if self.late_percent:
                return 200, {"late_policy": {"late_submission_deduction_enabled": True}}
            case "GET", "A/submissions":
                return self._page([self._shown(user, fields) for user in self.submissions], path, fields)
            case "GET", "A/submissions/N":
                return 200, self._shown(number, fields)
            case "PUT", "A/submissions/N":
                return self._update(number, fields)
            case "POST", "A/submissions/N/comments/files":
                return 200, {"upload_url": f"{self.store.url}/upload", "upload_params": {"key": str(number)}}
            case "GET", "/api/v1/files/N":
                return 200, {"id": number}
            case "GET", "/files/N/download":
                return 302, b"", {"Location": f"{self.store.url}/{number}"}
            case "GET", "/api/v1/group_categories/N/groups":
                return self._page([{"id": group} for group in self.groups], path, fields)
            case "GET", "/api/v1/groups/N/users":
                return self._page([{"id": user} for user in self.groups[number]], path, fields)
        return 404, {"errors": [{"message": "The specified resource does not exist."}]}

    def _shown(self, user, fields):
        optional = {"user", "group", "submission_comments"}.difference(fields.get("include[]", ()))
        return {key: value for key, value in self.submissions[user].items() if key not in optional}

    def _page(self, items, path, fields):
        start = int(fields.get("page", [0])[0])
        link = f"{self.site.url}{path}?{urlencode(fields | {'page': start + PAGE_SIZE}, doseq=True)}"
        headers = {"Link": f'<{link}>; rel="next"'} if items[start + PAGE_SIZE :] else {}
        return 200, items[start : start + PAGE_SIZE], headers

    def _update(self, user, fields):
        if grade := fields.get("submission[posted_grade]"):
            as_one = not self.settings.get("grade_group_students_individually")
            for member in self.groups.get(as_one and self._group_of(user), [user]):
                if member == user or not self.submissions[member]["excused"]:
                    self.grade(member, float(grade[0]))
        if text := fields.get("comment[text_comment]"):
            files = list(map(int, fields["comment[file_ids][]"]))
            comment = {"author_id": TEACHER, "comment": text[0], "files": files}
            self.submissions[user]["submission_comments"].append(comment)
        return 200, self.submissions[user]

    def _answer_as_store(self, method, path, _, headers, body):
        if method == "GET":
            return (200, self.files[id]) if (id := int(path[1:])) in self.files else (404, b"")
        form = BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body)
        *parameters, file = form.get_payload()
        if not parameters or not file.get_filename():
            return 400, b"The file must come last, after the parameters."
        id = self._keep(file.get_filename(), file.get_payload(decode=True))["id"]
        # The documentation allows both ways of ending an upload.
        return (201 if id % 2 else 303), b"", {"Location": f"{self.site.url}/api/v1/files/{id}"}
