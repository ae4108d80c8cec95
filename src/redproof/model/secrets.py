"""Which of the environment's values are secret."""

import re
from collections.abc import Mapping

_SECRET_NAME = re.compile(
    r"TOKEN(?!IZ)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|COOKIE|WEBHOOK|CONNECTION_?STRING|AUTHORIZATION"
    r"|KEYS?(_|$)|(^|_)(AUTH|BEARER|CREDS|DSN|JWT|PASS|PAT|PRIVATE|PW|SALT|SIGNATURE)(_|$)|_PWD$"
)
_PASSWORD_IN_URL = re.compile(r"://(?:[^/\s:@]*:([^/\s]+)|([^/\s:@]{16,}))@")
_TOO_COMMON_TO_HIDE = re.compile(r"true|false|none|null|\d{0,5}|.{0,3}", re.IGNORECASE)


def secrets_in(environment: Mapping[str, str]) -> set[str]:
    """The values of variables whose names suggest a secret, and the passwords in any variable's URLs."""
    candidates = set()
    for name, value in environment.items():
        candidates |= {password or token for password, token in _PASSWORD_IN_URL.findall(value)}
        if _SECRET_NAME.search(name.upper()):
            candidates.add(value.strip())
            # A key of several lines can show up one line at a time.
            candidates |= {line.strip() for line in value.splitlines() if len(line) >= 16}
    return {value for value in candidates if not _TOO_COMMON_TO_HIDE.fullmatch(value)}
