"""Serving the desk to the person who started it, and to nobody else.

Every address begins with a secret token. A cookie would not do, since a browser sends those to every port.
"""

import hmac
import logging
import secrets
import signal
import socket
import threading
import webbrowser
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlsplit

import click
from flask import Flask, Response, g, redirect, request, send_from_directory
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from gradelab.classroom.batch.decisions.log import login
from gradelab.classroom.batch.publish.pages import TEMPLATES as SHARED_TEMPLATES
from gradelab.classroom.desk.desk import Desk
from gradelab.classroom.desk.rendering import TEMPLATES, render_error
from gradelab.classroom.desk.views import pages
from gradelab.support.errors import InputError
from gradelab.support.text import printable

LOOPBACK = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "style-src-attr 'unsafe-inline'; img-src data:; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def serve(root: Path, port: int, marker: str | None, open_browser: bool) -> None:
    """Until Ctrl+C."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Give another --port.") from error
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    site = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
    logging.getLogger("werkzeug").setLevel(logging.ERROR)  # It would print every address, with the token.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with listener, closing(Desk(root, printable((marker or "").strip() or login(), 100))) as desk:
        try:
            desk.grade_chosen_files(desk.index.students)
        except InputError as error:
            click.echo(printable(str(error)), err=True)
        app = make_app(desk, token, {ticket} if open_browser else set())
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        with suppress(KeyboardInterrupt):
            click.echo(f"{site}/{token}/")
            if open_browser:
                threading.Thread(target=webbrowser.open, args=[f"{site}/{ticket}"], daemon=True).start()
            server.serve_forever()
    if problem := desk.publisher.last.error:
        raise InputError(f"Your decisions are saved, but the gradebook does not have them all yet. {problem}")


def make_app(desk: Desk, token: str, tickets: set[str]) -> Flask:
    """A ticket leads to the desk once. The browser is given one, since others can read a command line."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = 200_000
    app.extensions["desk"] = desk
    app.register_blueprint(pages, url_prefix=f"/{token}")

    @app.get(f"/{token}/assets/<name>")
    def asset(name: str) -> Response:
        folder = TEMPLATES if name.startswith("desk.") else SHARED_TEMPLATES
        return send_from_directory(folder, name, max_age=86400)

    @app.before_request
    def admit() -> ResponseReturnValue | None:
        given = request.path.split("/")[1]
        if _is_from_here() and given in tickets:
            tickets.remove(given)
            return redirect(f"/{token}/")
        if not (_is_from_here() and hmac.compare_digest(given.encode(errors="replace"), token.encode())):
            return Response("Open the address that the review command printed.\n", 403, mimetype="text/plain")
        if request.blueprint:
            request.form  # noqa: B018  Read it now, so that a slow sender cannot hold the lock.
            g.has_lock = desk.lock.acquire()
            desk.catch_up()
        return None

    @app.teardown_request
    def release(_: BaseException | None) -> None:
        if g.pop("has_lock", False):
            desk.lock.release()

    @app.after_request
    def protect(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(InputError)
    @app.errorhandler(OSError)
    @app.errorhandler(HTTPException)
    def show_error(error: Exception) -> ResponseReturnValue:
        is_http = isinstance(error, HTTPException)
        message = str(error.description if isinstance(error, HTTPException) else error)
        status = getattr(error, "code", 500) if is_http else 400 if request.method == "POST" else 503
        return {"error": message} if request.method == "POST" else render_error(message), status

    return app


def _is_from_here() -> bool:
    """False under another site's name for this machine, and for a change that another site asks for."""
    host = request.headers.get("Host", "")
    try:
        is_local = urlsplit(f"//{host}").hostname in (LOOPBACK, "localhost") and "@" not in host
    except ValueError:
        return False
    if request.method in ("GET", "HEAD"):
        return is_local
    origin, site = request.headers.get("Origin"), request.headers.get("Sec-Fetch-Site")
    return is_local and origin in (None, f"http://{host}") and site in (None, "same-origin")
