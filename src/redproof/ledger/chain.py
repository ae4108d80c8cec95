"""An event as a row, and the hash that ties it to the row before."""

import hashlib
import json
from typing import NamedTuple, get_args

import msgspec

from redproof.model.events import Entry, Event

KINDS: dict[type, str] = {kind: kind.__struct_config__.tag for kind in get_args(Event)}
_DECODER: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)


class Row(NamedTuple):
    """An event as the database holds it. `body` is its JSON, and `previous` is the hash of the row before."""

    seq: int
    at: str
    kind: str
    run: str | None
    worktree: str
    body: str
    previous: str
    hash: str = ""

    def computed_hash(self) -> str:
        fields = (self.previous, self.seq, self.at, self.kind, self.run or "", self.worktree, self.body)
        return hashlib.sha256("\0".join(map(str, fields)).encode()).hexdigest()

    def entry(self) -> Entry:
        return Entry(self.seq, self.at, self.run, self.worktree, _DECODER.decode(self.body))

    def exported(self) -> str:
        """The row as a line of `redproof ledger export`."""
        fields = self._asdict()
        return json.dumps({"version": 1} | fields | {"body": json.loads(self.body)})


def storable(text: str) -> str:
    """The text with `?` for whatever UTF-8 cannot encode, which a file name or an argument can hold."""
    return text.encode(errors="replace").decode()


def body_of(event: Event) -> str:
    """The event as the JSON that is stored and hashed."""
    return storable(json.dumps(msgspec.to_builtins(event), ensure_ascii=False, separators=(",", ":")))
