"""Requests to the GitHub API: redirects, pages, ETags, limits and failures."""

import os
import time
from datetime import UTC, datetime
from typing import TypeVar

import httpx
import msgspec

from redproof import __version__
from redproof.model.errors import RedproofError
from redproof.storage.cache import Cache, digest

JSON, RAW = "application/vnd.github+json", "application/vnd.github.raw+json"
_MOST_REDIRECTS, _MOST_PAGES, _MOST_BYTES = 5, 10, 32 << 20
_PAGE_SIZE = 100
_LONGEST_WAIT = 5  # seconds; a longer Retry-After is reported instead of sat out
_Payload = TypeVar("_Payload")


class GitHubError(RedproofError):
    """A failed request. `status` is the HTTP status of a refusal, or else 0."""

    def __init__(self, code: str, message: str, hint: str, status: int = 0) -> None:
        super().__init__(code, message, hint)
        self.status = status


class _Answer(msgspec.Struct):
    content: bytes
    next_page: str | None
    etag: str | None


def http_client(timeout: float) -> httpx.Client:
    """A client for GitHub's API, with the proxy and the certificates that the environment names."""
    headers = {"User-Agent": f"redproof/{__version__}", "X-GitHub-Api-Version": "2022-11-28"}
    try:
        return httpx.Client(headers=headers, timeout=timeout, auth=httpx.Auth())
    except (ImportError, ValueError, httpx.InvalidURL):
        raise _unusable_proxy() from None


def _unusable_proxy() -> GitHubError:
    """The error for a proxy that httpx refuses. It names only the variables: a value may hold a password."""
    names = [name for name in sorted(os.environ) if name.lower() in ("all_proxy", "http_proxy", "https_proxy")]
    if socks := [name for name in names if os.environ[name].lower().startswith("socks")]:
        hint = (
            "Unset it, or give it a socks5:// address and run `pip install 'httpx[socks]'` in redproof's environment."
        )
        return GitHubError("network", f"cannot use the SOCKS proxy in {' and '.join(socks)}", hint)
    where = " or ".join(names) or "the system's settings"
    return GitHubError("network", f"cannot use the proxy in {where}", "Give it an http:// address, or unset it.")


class Client:
    """Reads from GitHub's API, one request at a time. After a rate limit or a time-out it sends no more."""

    def __init__(self, api: str, token: str | None, cache: Cache, timeout: float) -> None:
        self._api, self._token, self._cache, self._timeout = httpx.URL(api + "/"), token, cache, timeout
        self._stopped: GitHubError | None = None
        self._http = http_client(timeout)

    def close(self) -> None:
        self._http.close()

    def get(self, path: str, shape: type[_Payload]) -> _Payload:
        return self._decoded(self._fetch(self._api.join(path), JSON), shape)

    def content(self, path: str) -> bytes:
        return self._fetch(self._api.join(path), RAW).content

    def write(self, method: str, path: str, document: object) -> None:
        """Send a JSON document, once: a second try could add a second comment."""
        response, content = self._send(self._api.join(path), {"Accept": JSON}, method, document)
        if not response.is_success:
            raise self._refusal(response, content)

    def pages(self, path: str, shape: type[list[_Payload]]) -> tuple[list[_Payload], str | None]:
        """The items of all pages that could be read, and why the rest could not."""
        items: list[_Payload] = []
        url = self._api.join(f"{path}?per_page={_PAGE_SIZE}")
        try:
            for _ in range(_MOST_PAGES):
                answer = self._fetch(url, JSON)
                if answer.next_page is None and len(self._decoded(answer, shape)) == _PAGE_SIZE:
                    # A full last page keeps its ETag when a further page begins.
                    answer = self._fetch(url, JSON, use_cache=False)
                items += self._decoded(answer, shape)
                if answer.next_page is None:
                    return items, None
                url = url.join(answer.next_page)
        except GitHubError as error:
            return items, error.message
        return items, f"only the first {len(items)} are read"

    def _decoded(self, answer: _Answer, shape: type[_Payload]) -> _Payload:
        try:
            return msgspec.json.decode(answer.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            message = f"{self._api.host} did not answer as GitHub's API does ({error})"
            raise GitHubError(
                "bad_answer", message, "Check GITHUB_API_URL; for an Enterprise Server it ends in /api/v3."
            ) from None

    def _fetch(self, url: httpx.URL, accept: str, use_cache: bool = True) -> _Answer:
        """The answer for a URL, from the cache if its ETag still holds. A passing failure is retried once."""
        key = "github-" + digest(str(url), accept, self._token or "")
        cached = self._cached(key) if use_cache else None
        headers = {"Accept": accept}
        if cached and cached.etag:
            headers["If-None-Match"] = cached.etag
        response, content = self._follow_redirects(url, headers)
        if (wait := _wait_before_retry(response)) is not None:
            time.sleep(wait)
            response, content = self._follow_redirects(url, headers)
        if response.status_code == 304 and cached:
            return cached
        if response.status_code != 200:
            raise self._refusal(response, content)
        answer = _Answer(content, response.links.get("next", {}).get("url"), response.headers.get("ETag"))
        if answer.etag:
            self._cache.store(key, msgspec.msgpack.encode(answer))
        return answer

    def _cached(self, key: str) -> _Answer | None:
        try:
            return msgspec.msgpack.decode(self._cache.load(key) or b"", type=_Answer)
        except msgspec.DecodeError:
            return None

    def _follow_redirects(self, url: httpx.URL, headers: dict[str, str]) -> tuple[httpx.Response, bytes]:
        for _ in range(_MOST_REDIRECTS):
            response, content = self._send(url, headers)
            if not response.has_redirect_location:
                return response, content
            url = url.join(response.headers["Location"])
        raise GitHubError("bad_answer", f"{self._api.host} redirects in a circle", "Check GITHUB_API_URL.")

    def _send(
        self, url: httpx.URL, headers: dict[str, str], method: str = "GET", document: object = None
    ) -> tuple[httpx.Response, bytes]:
        if self._stopped:
            raise self._stopped
        is_api_host = (url.scheme, url.host, url.port) == (self._api.scheme, self._api.host, self._api.port)
        credentials = {"Authorization": f"Bearer {self._token}"} if self._token and is_api_host else {}
        try:
            with self._http.stream(method, url, headers=headers | credentials, json=document) as response:
                return response, self._body(response)
        except httpx.TimeoutException:
            message = f"{url.host} did not answer within {self._timeout:g} s"
            self._stopped = GitHubError("timeout", message, "Try again, or allow more time with --timeout.")
        except httpx.HTTPError as error:
            message = self._without_token(f"cannot reach {url.host}: {error}")
            self._stopped = GitHubError("network", message, "Check the network, any proxy, and GITHUB_API_URL.")
        raise self._stopped

    def _body(self, response: httpx.Response) -> bytes:
        deadline, content = time.monotonic() + self._timeout, bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if time.monotonic() > deadline:  # httpx times each read, which a trickle never exceeds
                raise httpx.ReadTimeout("too slow")
            if len(content) > _MOST_BYTES:
                raise GitHubError(
                    "too_large", f"{self._api.host} sent more than {_MOST_BYTES >> 20} MiB", "Work in a clone."
                )
        return self._without_token_bytes(bytes(content))

    def _without_token_bytes(self, content: bytes) -> bytes:
        """The content with the token masked, as an issue or an error page may repeat it.

        A short token is left alone: real ones are long, and a short one would match by chance.
        """
        return content.replace(self._token.encode(), b"[token]") if self._token and len(self._token) >= 8 else content

    def _without_token(self, text: str) -> str:
        return self._without_token_bytes(text.encode(errors="replace")).decode()

    def _refusal(self, response: httpx.Response, content: bytes) -> GitHubError:
        status, explanation = response.status_code, _message_in(content)
        if limit := _rate_limit(response, explanation):
            message, hint = limit
            if not self._token:
                hint += " A GITHUB_TOKEN raises the limit."
            self._stopped = GitHubError("rate_limited", message, hint, status)
            return self._stopped
        code, hint = {
            401: ("bad_token", "Renew GITHUB_TOKEN (or GH_TOKEN), or unset it."),
            403: ("forbidden", "Give the token read access to the repository's issues and contents."),
        }.get(status, ("github_failed", "Try again later."))
        message = f"GitHub answered {status} ({explanation})" if explanation else f"GitHub answered {status}"
        return GitHubError(code, message, hint, status)


def _message_in(content: bytes) -> str:
    try:
        return str(msgspec.json.decode(content, type=dict[str, object]).get("message", ""))[:200]
    except (msgspec.DecodeError, UnicodeDecodeError):
        return ""


def _wait_before_retry(response: httpx.Response) -> float | None:
    """The seconds to wait before trying again, or None if the request is not to be repeated."""
    asked = response.headers.get("Retry-After", "")
    if response.status_code in (403, 429) and asked.isdecimal() and int(asked) <= _LONGEST_WAIT:
        return int(asked)
    return 0.5 if response.status_code in (502, 503, 504) and not asked else None


def _rate_limit(response: httpx.Response, explanation: str) -> tuple[str, str] | None:
    """A message and a hint, if the primary or the secondary rate limit was hit. Both arrive as 403 or 429."""
    if response.status_code not in (403, 429):
        return None
    wait, reset = response.headers.get("Retry-After", ""), response.headers.get("X-RateLimit-Reset", "")
    if response.headers.get("X-RateLimit-Remaining") == "0" and not wait:
        is_time = reset.isdecimal() and len(reset) <= 10
        when = f"after {datetime.fromtimestamp(int(reset), UTC):%H:%M} UTC" if is_time else "later"
        return "GitHub's rate limit is used up", f"Try again {when}."
    if wait or response.status_code == 429 or "rate limit" in explanation.lower():
        return "GitHub's secondary rate limit was hit", f"Try again in {wait if wait.isdecimal() else 60} seconds."
    return None
