"""HTTP for Canvas, with what canvasapi lacks: timeouts, retries, and a token that stays with one host."""

import os
import re
import time
from typing import Any

from canvasapi.requester import Requester
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter, Retry

from gradelab.support.errors import InputError

_TIMEOUT_SECONDS = 60
_THROTTLE_WAITS = (0.5, 1, 2, 4, 8, 16, 32)  # Seconds.


def connect(site: str) -> Requester:
    token = os.environ.get("CANVAS_API_TOKEN", "").strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise InputError(
            "Put an access token, and nothing else, in the environment variable CANVAS_API_TOKEN. "
            "Canvas makes one under Account, Settings, New Access Token."
        )
    # canvasapi would send a token wherever a file is stored, so only the transport is given it.
    requester, transport = Requester(site, ""), _Transport(site, token)
    for scheme in ("http://", "https://"):
        requester._session.mount(scheme, transport)
    return requester


class _Transport(HTTPAdapter):
    """Every request passes through here, each step of a redirect too."""

    def __init__(self, site: str, token: str) -> None:
        # Only reads are repeated after a failure, since a write may have gone through.
        again = Retry(3, allowed_methods=["GET"], status_forcelist=[500, 502, 503, 504], backoff_factor=0.2)
        super().__init__(max_retries=again.new(raise_on_status=False, respect_retry_after_header=False))
        self._site, self._token = site, token

    def send(self, request: PreparedRequest, *_: Any, **options: Any) -> Response:
        request = request.copy()
        request.headers.pop("Authorization", None)
        if str(request.url).startswith(f"{self._site}/"):
            request.headers["Authorization"] = f"Bearer {self._token}"
        options["timeout"] = _TIMEOUT_SECONDS
        for seconds in _THROTTLE_WAITS:
            response = super().send(request, **options)
            if not _is_throttled(response):
                return response
            response.close()
            time.sleep(seconds)
        return super().send(request, **options)


def _is_throttled(response: Response) -> bool:
    """Older versions of Canvas answer 403 where newer ones answer 429."""
    status = response.status_code
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)
