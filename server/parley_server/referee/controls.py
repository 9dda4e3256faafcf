"""The host's controls of a tournament. One that refuses raises `Refusal` and has changed nothing."""

import secrets
from collections.abc import Sequence

from msgspec.structs import replace

from parley_protocol.errors import Refusal
from parley_protocol.names import match_id
from parley_protocol.tournaments import AuditAction, Status
from parley_server.referee.creation import check_closing
from parley_server.referee.entrants import entered_as
from parley_server.referee.matches.log import VOIDED_BY_HOST, MatchLog, Stop
from parley_server.referee.state import hash_secret, with_item
from parley_server.referee.tournament import Tournament


def note(tournament: Tournament, action: AuditAction, subject: str, reason: str = "") -> None:
    """Add a line to the audit log, for something that the host did outside the referee."""
    tournament.owner.record(action, subject, reason)


def start(tournament: Tournament, revoked: Sequence[str] = ()) -> None:
    """The `revoked` are left out, but what they handed in is kept for when the host admits them."""
    _require(tournament, "start", "open")
    owner = tournament.owner
    with owner.all_or_nothing():
        for name in filter(tournament.state.active_entrants.__contains__, revoked):
            owner.record("remove", name, "its token was revoked")
        if tournament.rulebook.format.in_rounds:
            tournament.rounds.begin("start")
        else:
            tournament.stages.plan_main(tournament.played)
            owner.record("start")
    tournament.run()


def pause(tournament: Tournament, reason: str) -> None:
    _require(tournament, "pause", "running")
    tournament.pause(reason)


def resume(tournament: Tournament, reason: str) -> None:
    _require(tournament, "resume", "paused")
    tournament.owner.record("resume", reason=reason)
    tournament.run()


def end(tournament: Tournament, reason: str, now: bool) -> None:
    """A ladder's matches in play are finished first, or a bot could stall its bad ones until the end."""
    _require(tournament, "end", "open", "running", "paused")
    state = tournament.state
    has_final = bool(state.settings.finalists) and state.status != "open"
    if tournament.awaits_end:
        tournament.finish(reason)
    elif now or not (tournament.rulebook.format.endless and (tournament.matches.live or has_final)):
        tournament.owner.record("end", reason=reason)
        tournament.finish()
    elif not state.is_ending:
        # Unlike "end", "close" leaves the final to be played.
        tournament.owner.record("close" if has_final else "end", reason=reason)
        tournament.schedule.close()
    if state.status == "paused":
        resume(tournament, "to finish the matches in play")


def move_close(tournament: Tournament, closes_at: str | None) -> None:
    state = tournament.state
    if state.is_ending or state.status == "finished":
        raise Refusal("conflict", f"{state.settings.id} has closed already")
    check_closing(closes_at, tournament.rulebook, tournament.presence.wall)
    settings = replace(state.settings, closes_at=closes_at)
    tournament.owner.record("move close", closes_at or "", settings=settings)


def publish(tournament: Tournament) -> None:
    _require(tournament, "publish", "finished")
    if tournament.state.is_private:
        tournament.owner.record("publish")


def admit(tournament: Tournament, name: str, role: str | None, reason: str) -> None:
    """Enter a name, or reinstate one. After the end, play reopens if that adds matches."""
    state, schedule = tournament.state, tournament.schedule
    if name in state.active_entrants:
        return
    scheduled_before = schedule.scheduled
    tournament.entrants.admit(name, role, reason)
    tournament.awaits_end = False
    tournament.scoreboard.recount()
    may_reopen = state.status == "finished" and tournament.entrants.takes_latecomers
    if may_reopen and (
        schedule.scheduled > scheduled_before or tournament.stages.draw_final(tournament.played)
    ):
        _renew_secret(tournament, "reopen", name, secrets_published=1 + len(state.later_secrets))
        tournament.run()


def disqualify(tournament: Tournament, name: str, reason: str) -> None:
    name = entered_as(tournament.state, name)
    if name in tournament.state.disqualified:
        raise Refusal("conflict", f"{name} is already disqualified")
    tournament.owner.record("disqualify", name, reason)
    for match in tournament.matches.played_by(name):
        tournament.schedule.slots[match.deal.stage, match.deal.lineup].interrupted += 1
    tournament.rounds.take_out(name, Stop("void", "an entrant was disqualified", cause="disqualified"))
    tournament.scoreboard.recount()


def void(tournament: Tournament, number: int, stored: MatchLog | None, reason: str) -> None:
    """`stored` is the match's log, if the store had it as finished."""
    identifier, voided = match_id(tournament.settings.id, number), tournament.state.voided
    if match := tournament.matches.live.get(number):
        tournament.matches.stop(match, Stop("void", VOIDED_BY_HOST, cause="voided"))
    elif number >= tournament.schedule.dealt:
        raise Refusal("not_found", f"there is no match {identifier!r}")
    elif stored is None:
        raise Refusal("conflict", f"{identifier} ended this very moment; void it again")
    elif stored.ending == "void" or number in voided:
        raise Refusal("conflict", f"{identifier} is already void")
    else:
        tournament.scoreboard.add(stored, sign=-1)
        voided = {**voided, number: VOIDED_BY_HOST}
    tournament.owner.record("void", identifier, reason, voided=voided)


def unvoid(tournament: Tournament, number: int, stored: MatchLog | None, reason: str) -> None:
    identifier, voided = match_id(tournament.settings.id, number), tournament.state.voided
    if stored is None or number not in voided:
        raise Refusal("conflict", f"{identifier} was not voided after its end, so it has no result to count")
    tournament.scoreboard.add(stored)
    tournament.owner.record("unvoid", identifier, reason, voided=with_item(voided, number, None))


def note_restore(tournament: Tournament) -> None:
    """The original may have played on after the backup, and published its scenarios and its secret."""
    if tournament.state.status == "finished":
        return
    if tournament.settings.seed is None:
        _renew_secret(tournament, "restore")
    else:
        tournament.owner.record("restore")


def _renew_secret(tournament: Tournament, action: AuditAction, subject: str = "", **details: object) -> None:
    """The matches not yet dealt take their scenarios and their order from a new secret."""
    seed, earlier = tournament.settings.seed, tournament.state.later_secrets
    secret = secrets.token_hex(32) if seed is None else hash_secret(f"seed {seed}, secret {len(earlier) + 1}")
    later = [*earlier, (tournament.schedule.dealt, secret)]
    tournament.owner.record(action, subject, "", later_secrets=later, **details)
    tournament.schedule.rng = tournament.rulebook.order_rng(tournament.played)


def _require(tournament: Tournament, verb: str, *allowed: Status) -> None:
    if tournament.state.status not in allowed:
        raise Refusal("conflict", f"can't {verb} {tournament.settings.id}: it is {tournament.state.status}")
