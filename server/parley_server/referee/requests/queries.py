"""Requests that only read a tournament, and need no entrant's token."""

from functools import partial
from itertools import islice
from math import ceil

from msgspec import Struct
from msgspec.structs import asdict, replace

from parley_protocol.errors import Refusal
from parley_protocol.lessons import AWAY_SECONDS, CurrentRound, PairProgress
from parley_protocol.names import is_house
from parley_protocol.records import MatchPage, MatchRecord
from parley_protocol.scenario_sets import describe_set, scenarios_in
from parley_protocol.tournaments import HeadToHead, OneSidedPair, Secret, Standing, Timeline, TournamentInfo
from parley_server.referee.audit import has_happened
from parley_server.referee.matches.match import Match
from parley_server.referee.matches.recorder import Recorder
from parley_server.referee.requests import Slow
from parley_server.referee.standings.one_sided import one_sided_pairs
from parley_server.referee.standings.ranking import ranking_notes
from parley_server.referee.state import TournamentState, hash_secret
from parley_server.referee.tournament import Tournament

_SCORES_HIDDEN = "Scores are hidden until the end, since they would give away the private values."
_ONE_SEAT_EACH = "Everyone keeps one seat, and the seats' scores may not be comparable."
_ROLES_DIFFER = "The scores of different roles and cases may not be comparable."
_ENDED_EARLY = "The host ended play early."
_FINAL_IS_CLOSED = "After an early end, nobody is added to the final."


def get_info(
    tournament: Tournament, exact: bool = False, for_host: bool = False, for_outsider: bool = False
) -> TournamentInfo:
    """`exact` brings a large ladder's corrections up to the last match.

    The host gets standings that are hidden from the rest, and an outsider no names of a private lesson.
    """
    state = tournament.state
    is_hidden = state.hides_scores and not for_host
    standings = [] if is_hidden else tournament.scoreboard.standings(exact)
    code = state.settings.entry_code if for_host else None
    secret, *later_secrets = _secrets(state)
    info = TournamentInfo(
        **asdict(tournament.summary),
        entrants=list(state.entrants),
        standings=standings,
        connected=[name for name in state.entrants if tournament.availability.is_connected(name)],
        disqualified=list(state.disqualified),
        live=len(tournament.matches.live),
        stage="final" if state.finalists else "main",
        endless=tournament.rulebook.format.endless,
        settings=replace(state.settings, scenario=None, seed=None, entry_code=code),
        secret_hash=secret.secret_hash,
        secret=secret.secret,
        muted=list(state.muted),
        started_at=state.started_at,
        finished_at=state.finished_at,
        seconds_left=_seconds_left(tournament),
        warnings=_warnings(tournament),
        later_secrets=later_secrets,
        ranking_notes=[_SCORES_HIDDEN] if is_hidden else _ranking_notes(tournament, standings),
        admits=tournament.entrants.takes_latecomers,
        seats=tournament.rulebook.roles,
        voided=len(state.voided),
        scores_hidden=state.hides_scores,
        repeats_scenarios=state.repeats_scenarios,
        is_ending=state.is_ending and not state.finalists,
        awaits_end=tournament.awaits_end,
        needs_code=state.settings.entry_code is not None,
        closing_time=state.settings.closing_time,
        is_private=state.is_private,
        round=len(state.rounds),
        sitting_out=list(state.sitting_out),
        debriefed_rounds=state.debriefed_rounds,
    )
    if not (for_outsider and state.is_private):
        return info
    nameless = replace(info, entrants=[], connected=[], disqualified=[], muted=[], sitting_out=[])
    return replace(nameless, standings=[], secret=None, later_secrets=[])


def may_read(tournament: Tournament, names: dict[str, float]) -> bool:
    """Whether the holder of these names, each held since the time given, may read its matches and results."""
    state = tournament.state
    return not state.is_private or any(
        state.is_student(name) and since <= (state.finished_at or 0) for name, since in names.items()
    )


def get_state(tournament: Tournament) -> TournamentState:
    """Holds the secret: for the server's own use."""
    return tournament.state


class StateAndInfo(Struct):
    state: TournamentState
    info: TournamentInfo
    in_play: list[int]


def get_state_and_info(tournament: Tournament) -> StateAndInfo:
    """The state and the standings at one instant, which covers the first `info.played` stored matches."""
    in_play = [*tournament.matches.live, *sorted(tournament.loans.out)]
    return StateAndInfo(tournament.state, get_info(tournament, exact=True), in_play)


def get_head_to_head(tournament: Tournament) -> HeadToHead:
    return HeadToHead([], [], []) if tournament.state.hides_scores else tournament.scoreboard.head_to_head()


def get_one_sided_pairs(tournament: Tournament) -> Slow[list[OneSidedPair]]:
    return partial(one_sided_pairs, tournament.scoreboard.counted_cells())


def get_timeline(tournament: Tournament) -> Timeline | None:
    """None if it holds matches that the host has since ruled out, or lacks some ruled back in."""
    state = tournament.state
    if state.hides_scores:
        return Timeline()
    is_ruled_on = has_happened(state.audit, "disqualify") or has_happened(state.audit, "unvoid")
    return None if state.voided or is_ruled_on else tournament.timeline


def get_live_match(tournament: Tournament, number: int) -> MatchRecord | None:
    match = tournament.matches.live.get(number)
    if match and tournament.settings.blind:
        raise Refusal("not_found", "this tournament is blind, so a match is shown only once it is over")
    return record_of(tournament, match) if match else None


def get_matches_on_show(tournament: Tournament, most: int) -> list[MatchRecord]:
    """The oldest live matches, then the latest finished ones."""
    if tournament.state.is_private:
        return []
    live = () if tournament.settings.blind else islice(tournament.matches.live.values(), most)
    return [record_of(tournament, match) for match in islice((*live, *reversed(tournament.recent)), most)]


def _ranking_notes(tournament: Tournament, standings: list[Standing]) -> list[str]:
    state, notes = tournament.state, ranking_notes(standings, tournament.scoreboard.ranks_by_low)
    if state.rounds:
        return [*notes, _ROLES_DIFFER if any(each.is_swapped for each in state.rounds) else _ONE_SEAT_EACH]
    has_set_matches = state.finalists or not tournament.rulebook.format.endless
    if tournament.played and has_happened(state.audit, "end") and has_set_matches:
        notes += [_ENDED_EARLY] + [_FINAL_IS_CLOSED] * bool(state.settings.finalists)
    return notes


def record_of(tournament: Tournament, match: Match) -> MatchRecord:
    record = Recorder(tournament.state, tournament.rulebook).of_match(match)
    record.waiting = tournament.matches.waiting(match)
    return record


def _seconds_left(tournament: Tournament) -> float | None:
    if (in_round := tournament.rounds.seconds_left) is not None:
        return ceil(in_round)
    since, played_before = tournament.awake
    played = tournament.played - played_before
    state = tournament.state
    # A round's matches are all played at once, so those that have ended say nothing of the rest.
    if state.status != "running" or tournament.schedule.is_endless or state.rounds or not played:
        return None
    seconds_each = (tournament.presence.now - since) / played
    return round((tournament.schedule.scheduled - tournament.played) * seconds_each)


def _secrets(state: TournamentState) -> list[Secret]:
    chain = [(0, state.secret), *state.later_secrets]
    published = len(chain) if state.status == "finished" else state.secrets_published
    return [
        Secret(first_match, hash_secret(secret), secret if index < published else None)
        for index, (first_match, secret) in enumerate(chain)
    ]


def _warnings(tournament: Tournament) -> list[str]:
    state, warnings = tournament.state, []
    count = len(scenarios_in(state.settings.scenario)) if state.kind == "tournament" else 0
    if count == 1 and not state.settings.people:
        warnings.append("Every match uses one fixed scenario, so bots can learn it as they play.")
    elif count > 1:
        warnings.append(describe_set(count, state.settings.matches_per_pair))
    if tournament.awaits_end:
        warnings.append(
            "Nothing is left to play after a disqualification. The host must reinstate the entrant or end "
            "the tournament, after which their matches can no longer be played."
        )
    if state.settings.seed is not None:
        warnings.append("The scenarios come from a seed, so whoever guesses it can work them out.")
    if has_happened(state.audit, "restore"):
        warnings.append(
            "It was restored from a backup, so entrants may have seen the scenarios of the matches that were "
            "then in play." + (" Later matches come from a new secret." if state.later_secrets else "")
        )
    if tournament.scored_otherwise or has_happened(state.audit, "game changed"):
        warnings.append(
            "Its game's plugin was changed, and scored stored matches differently. The stored results stand."
        )
    return warnings


def get_live_page(tournament: Tournament, names: tuple[str, ...], after: int | None, limit: int) -> MatchPage:
    """Those in which all these names take part, oldest first. A blind tournament shows none."""
    live = {} if tournament.settings.blind else tournament.matches.live
    later = (number for number in sorted(live) if after is None or number > after)
    numbers = list(islice((each for each in later if set(names) <= set(live[each].deal.lineup)), limit + 1))
    records = [record_of(tournament, live[number]) for number in numbers[:limit]]
    return MatchPage(records, str(numbers[-2]) if len(numbers) > limit else None)


def get_round(tournament: Tournament, for_host: bool) -> tuple[CurrentRound, int, int]:
    """The round with its pairs in play, and the span of positions at which the store has the rest."""
    state, settings, matches = tournament.state, tournament.settings, tournament.matches
    if not tournament.rulebook.format.in_rounds:
        raise Refusal("not_found", f"{settings.id} is a {settings.format}, which has no rounds")
    if settings.blind and not for_host:
        problem = f"{settings.id} is blind, so its pairs are shown only with the host token"
        raise Refusal("unauthorized", problem)
    # A round begins with no match in play, so the matches of earlier ones were all stored before its own.
    first = state.rounds[-1].first_match if state.rounds else 0
    pairs = [
        PairProgress(m.id, m.seats, len(m.plays), None, matches.thinking(m), away_seats(tournament, m))
        for m in matches.live.values()
    ]
    sitting_out, unseated = list(state.sitting_out), [name for name in state.unseated if not is_house(name)]
    is_drawn = (tournament.rulebook.case_at(first) or settings).scenario is None
    current = CurrentRound(len(state.rounds), pairs, sitting_out, state.latecomers, unseated, is_drawn)
    return current, first, tournament.played


def away_seats(tournament: Tournament, match: Match) -> list[str]:
    availability, awake_since = tournament.availability, tournament.awake[0]
    return [
        seat
        for seat, name in match.seats.items()
        if not is_house(name) and (availability.seconds_away(name, awake_since) or 0) >= AWAY_SECONDS
    ]
