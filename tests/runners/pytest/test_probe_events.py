"""What the probe writes is what redproof reads."""

from typing import get_args

import msgspec
import pytest

from redproof.runners.pytest.events import EventReader, Fact, FactsSeen, ProbeEvent, SessionAborted, WaitingForTurn
from redproof.runners.pytest.probe.events import EventName, Events, FactKind

pytestmark = pytest.mark.fast


@pytest.fixture
def file(tmp_path):
    (tmp_path / "events").touch()
    return tmp_path / "events"


def test_each_event_of_the_probe_has_a_record():
    names = {value for constant, value in vars(EventName).items() if constant.isupper()}
    assert {record.__struct_config__.tag for record in get_args(ProbeEvent)} == names


def test_text_may_hold_a_lone_surrogate(file):
    Events(str(file)).emit(EventName.ABORTED, message="\udcff")
    Events(str(file)).emit(EventName.FACTS, facts=[(FactKind.LINE, "\udcff.py", 3)])
    expected = [SessionAborted("\udcff"), FactsSeen([Fact(FactKind.LINE, "\udcff.py", 3)])]
    assert EventReader(file).new_events() == expected


def test_an_event_is_read_once_and_only_when_its_line_is_complete(file):
    reader = EventReader(file)
    file.write_text('{"event": "waiting"}\n{"event": "abor')
    assert reader.new_events() == [WaitingForTurn()]
    assert reader.new_events() == []
    with file.open("a") as events:
        events.write('ted"}\n')
    assert reader.new_events() == [SessionAborted()]


@pytest.mark.parametrize(
    ("event", "fields"),
    [("unheard_of", {}), (EventName.WAITING, {"unheard_of": 1}), (EventName.FACTS, {"facts": [("unheard_of", "", 0)]})],
)
def test_what_is_unknown_is_an_error(file, event, fields):
    Events(str(file)).emit(event, **fields)
    with pytest.raises(msgspec.ValidationError, match="unheard_of"):
        EventReader(file).new_events()
