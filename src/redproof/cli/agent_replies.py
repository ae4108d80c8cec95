"""The replies to Claude Code's SessionStart and Stop events."""

import time
from collections.abc import Mapping
from typing import Any

from redproof.cli import errors
from redproof.model.progress import Progress
from redproof.model.trace import Gap, Trace
from redproof.report.agent_hook_text import note_for_the_user, refusal, tests_to_write
from redproof.report.brief import gaps_to_close
from redproof.report.redaction import redacted
from redproof.storage.cache import digest
from redproof.workflows.check.command import CheckRequest, check
from redproof.workflows.integrations.agent_session import AgentSession

Reply = dict[str, object]
_ERRORS_AN_AGENT_CANNOT_FIX = ("bad_event", "no_repository", "no_commits", "no_git", "interrupted", "internal")
_ERROR_STATE = "error "


def reply_to_start(session: AgentSession) -> Reply:
    session.begin()
    context = (
        "redproof checks this session's changes when you stop: a change of behaviour needs a test that fails "
        f"without it. To see the verdict sooner: {_command(session, strict=False)}"
    )
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}}


def reply_to_stop(session: AgentSession, quick: bool, flags: Mapping[str, Any]) -> Reply:
    """Refuse each unproven state once, hand over each gap once, and tell the user what is left."""
    if not session.event.stop_hook_active:
        session.notes.refusals_in_turn = 0
    try:
        if session.notes.is_pause(session.event, time.time()):
            return _reply_to_pause(session)
        return _checked(session, quick, flags)
    except Exception as error:
        code = errors.explain(error).code
        if code in _ERRORS_AN_AGENT_CANNOT_FIX or not _may_hold(session, _ERROR_STATE + code):
            raise
        reason = f"{could_not_check(error)} If that is beyond your task, tell the user, and stop."
        return {"decision": "block", "reason": reason}
    finally:
        session.save_notes()


def could_not_check(error: BaseException) -> str:
    problem = errors.explain(error)
    return f"redproof could not check this session: {problem.message.rstrip('.')}. {problem.hint}"


def _reply_to_pause(session: AgentSession) -> Reply:
    start = session.start()
    if start and start.tree == session.tree().oid:
        return {}
    return _to_the_user("redproof: The change will be checked at a later stop, as background work is under way.")


def _checked(session: AgentSession, quick: bool, flags: Mapping[str, Any]) -> Reply:
    notes, start, tree = session.notes, session.start(), session.tree()
    asked = repr((start, tree.oid, tree.commit, quick, sorted(flags.items())))
    if notes.settled == digest(asked, session.last_record()):  # a turn without an edit need not wait for the suite
        return _to_the_user(notes.settled_message)

    request = CheckRequest(
        session.folder, depth="quick" if quick else "full", flags=flags, session=start.name if start else None
    )
    trace, command = redacted(check(request, Progress())[0]), _command(session, bool(flags["strict"]))
    notes.refused = [state for state in notes.refused if not state.startswith(_ERROR_STATE)]
    to_the_agent = _to_the_agent(session, trace, tree.oid, command)
    message = note_for_the_user(trace, command, is_refused="decision" in to_the_agent)
    # What did not pass may pass next time without an edit, once a package is installed or a service is up.
    may_pass_unedited = trace.verdict == "inconclusive" or any(risk.kind == "test_fails" for risk in trace.risks)
    awaits_refusal = trace.exit_code and tree.oid not in notes.refused
    if not (to_the_agent or may_pass_unedited or awaits_refusal):
        notes.settled, notes.settled_message = digest(asked, session.last_record()), message
    return to_the_agent | _to_the_user(message)


def _to_the_agent(session: AgentSession, trace: Trace, state: str, command: str) -> Reply:
    gaps, handed_over = gaps_to_close(trace), session.notes.gaps_handed_over
    new_gaps = [gap for gap in gaps if _identity(gap) not in handed_over]
    if not (trace.exit_code or (new_gaps and not trace.report_only)) or not _may_hold(session, state):
        return {}
    if trace.exit_code:
        return {"decision": "block", "reason": refusal(trace, gaps, command)}
    handed_over += map(_identity, new_gaps)
    context = tests_to_write(trace, new_gaps, command)
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": context}}


def _may_hold(session: AgentSession, state: str) -> bool:
    """Whether to keep the agent going. Where no notes can be kept, only once a turn, so that it is never trapped."""
    return session.notes.take_refusal(state) and (session.save_notes() or not session.event.stop_hook_active)


def _identity(gap: Gap) -> str:
    """A gap's name, which edits to other lines do not change."""
    return digest(gap.change, gap.kind, gap.before or "", gap.after or "")


def _to_the_user(message: str) -> Reply:
    return {"systemMessage": message} if message else {}


def _command(session: AgentSession, strict: bool) -> str:
    """The command that repeats the check. Without a recorded start, that is of the whole branch."""
    start = session.start()
    command = f"redproof check --session {start.name}" if start else "redproof check"
    return f"{command} --strict" if strict else command
