"""What a request says of itself."""

from parley_server.referee import controls
from parley_server.referee.hosted import HostedEntries
from parley_server.referee.requests import Question, entries, lessons, queries


def test_no_request_that_changes_a_tournament_passes_for_a_query():
    requests = [queries.get_info, controls.pause, HostedEntries.withdraw, entries.hand_in, lessons.leave]
    assert [each for each in requests if Question.of(each, (), {}).is_query] == [queries.get_info]
