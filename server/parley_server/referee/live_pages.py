"""The matches in play, a page at a time."""

from itertools import islice

from parley_protocol.records import MatchPage
from parley_server.referee.queries import GetLiveMatch
from parley_server.referee.requests import Request
from parley_server.referee.tournament import Tournament


class GetLivePage(Request[MatchPage]):
    """Oldest first. A blind tournament shows none."""

    names: tuple[str, ...]
    """All of these take part."""
    after: int | None
    limit: int

    def apply(self, tournament: Tournament) -> MatchPage:
        live = {} if tournament.settings.blind else tournament.matches.live
        wanted = (
            number
            for number in sorted(live)
            if (self.after is None or number > self.after)
            and set(self.names) <= set(live[number].deal.lineup)
        )
        numbers = list(islice(wanted, self.limit + 1))
        records = [GetLiveMatch(number).apply(tournament) for number in numbers[: self.limit]]
        return MatchPage(list(filter(None, records)), str(numbers[-2]) if len(numbers) > self.limit else None)
