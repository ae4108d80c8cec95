"""Which issue a SOURCE names, and which API serves it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from redproof.model.errors import RedproofError

PUBLIC_API = "https://api.github.com"
_REPOSITORY = r"(?P<owner>[A-Za-z0-9][\w-]*)/(?P<name>(?!\.\.?[/#])[\w.-]+)"
_SHORT = re.compile(rf"{_REPOSITORY}#(?P<number>\d{{1,12}})", re.ASCII)
_URL = re.compile(
    rf"(?:https?://|(?=(?:www\.)?github\.com/))(?:[^/@]*@)?(?P<host>[\w.:\[\]-]+)(?:(?:/api/v3)?/repos)?/{_REPOSITORY}"
    r"/(?:issues|pulls?)/(?P<number>\d{1,12})(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@]*@)?(?P<host>[\w.-]+)(?::\d+(?=/))?[:/]+(?P<path>[^/]+/[^/]+?)(?:\.git)?/?")


@dataclass(frozen=True)
class Address:
    """Where an issue is on GitHub."""

    api: str
    repository: str  # owner/name
    number: int
    trusted: bool  # whether `api` is the configured one, which alone gets the token

    def __str__(self) -> str:
        return f"{self.repository}#{self.number}"

    def is_served_by(self, remote_url: str) -> bool:
        """Whether a git remote is this repository. An SSH alias hides the host, so there the name decides."""
        remote = _REMOTE.fullmatch(remote_url)
        if not remote or remote["path"].lower() != self.repository.lower():
            return False
        site = _site(urlsplit(self.api).hostname or "")
        return _site(remote["host"]) == site or _is_loopback(site) or not re.search(r"\.[a-z]+$", remote["host"])


def address_of(source: str, environment: Mapping[str, str]) -> Address | None:
    """The issue that a URL or `owner/repo#N` names. None where `source` is no reference to GitHub."""
    match = _SHORT.fullmatch(source) or _URL.fullmatch(source)
    if not match:
        if re.match(r"https?://", source):
            hint = "Give a URL like https://github.com/OWNER/REPO/issues/N, or save the issue's text to a file."
            raise RedproofError("bad_source", "SOURCE is a URL, but not of a GitHub issue", hint)
        return None
    configured = _configured_api(environment)
    api = _api_for(match.groupdict().get("host"), configured)
    return Address(api, f"{match['owner']}/{match['name']}", int(match["number"]), trusted=api == configured)


def _configured_api(environment: Mapping[str, str]) -> str:
    api = environment.get("GITHUB_API_URL", "").strip().rstrip("/") or PUBLIC_API
    if not re.fullmatch(r"https?://[\w.\[\]:-]+(/[\w./-]*)?", api):
        hint = "Set it to an address like https://HOST/api/v3, without credentials, or unset it."
        raise RedproofError("bad_setting", "GITHUB_API_URL is not an HTTP URL", hint)
    return api


def _api_for(host: str | None, configured: str) -> str:
    """The API that serves a web host. Without a host, that is the configured one."""
    configured_url = urlsplit(configured)
    # An API on this machine is a proxy or a stand-in, and serves whatever is asked.
    if host is None or _site(host) == _site(configured_url.netloc) or _is_loopback(configured_url.hostname or ""):
        return configured
    site = _site(host)
    return f"https://api.{site}" if site == "github.com" or site.endswith(".ghe.com") else f"https://{site}/api/v3"


def _site(host: str) -> str:
    return re.sub(r"^(api|www|ssh)\.", "", host.lower())


def _is_loopback(host: str) -> bool:
    return host in ("localhost", "127.0.0.1", "::1")


def token_for(address: Address, environment: Mapping[str, str]) -> str | None:
    """The token to send, if the API is trusted. As in the `gh` command, GH_TOKEN wins over GITHUB_TOKEN."""
    name = next((name for name in ("GH_TOKEN", "GITHUB_TOKEN") if environment.get(name, "").strip()), None)
    if name is None or not address.trusted:
        return None
    if not re.fullmatch(r"[!-~]+", token := environment[name].strip()):
        raise RedproofError("bad_setting", f"{name} holds characters that no token has", "Set it again, or unset it.")
    return token
