"""Which stops are pauses."""

import msgspec
import pytest

from redproof.model.agent_event import AgentEvent
from redproof.workflows.integrations.agent_notes import AgentNotes


@pytest.mark.fast
@pytest.mark.parametrize(
    ("fields", "at_first", "an_hour_later"),
    [
        ({"background_tasks": [], "session_crons": None}, False, False),
        ({"background_tasks": [{"id": "a", "type": "subagent", "status": "running"}]}, True, True),
        ({"background_tasks": [{"id": "a", "type": "shell", "command": "npm run dev"}]}, True, False),
        ({"background_tasks": [{"id": "a", "type": "shell", "status": "completed"}]}, False, False),
        ({"session_crons": [{"recurring": False}]}, True, True),
        ({"session_crons": [{"recurring": True}]}, False, False),
    ],
)
def test_a_pause(fields, at_first, an_hour_later):
    notes, event = AgentNotes(), msgspec.convert(fields, AgentEvent)
    assert (notes.is_pause(event, now=0), notes.is_pause(event, now=3600)) == (at_first, an_hour_later)
