"""Heartbeats, with no bus: the test decides who hears what."""

from hypothesis import given
from hypothesis import strategies as st

from parley_server.cluster.peers import BEATS_UNTIL_DEAD, Directory, Peers
from parley_server.referee.scheduling.presence import Presence


class Member:
    def __init__(self, name):
        self.sessions, self.deaths = {}, []
        self.peers = Peers(name, "token", Directory(self.on_change), lambda *death: self.deaths.append(death))

    def on_change(self, presence):
        if presence.max_matches:
            self.sessions[presence.name] = presence.session
        else:
            assert self.sessions.pop(presence.name) == presence.session

    def beat(self, *hearers, **how):
        payload = self.peers.next_beat(0, timed=True, **how)
        for hearer in hearers:
            hearer.peers.hear(payload)


def settle(*members):
    for member in members * 4:
        member.beat(*members)


def test_a_silent_node_is_late_and_then_dead_and_is_whole_again_when_it_wakes():
    a, b = Member("a"), Member("b")
    b.peers.note_presence(Presence("ada", "s1", 8, 1))
    settle(a, b)
    assert a.peers.all_punctual and a.sessions == {"ada": "s1"}
    for _ in range(BEATS_UNTIL_DEAD - 1):
        a.beat(a, b)
    assert not a.peers.all_punctual and not a.deaths
    a.beat(a, b)
    assert (a.deaths, a.sessions, a.peers.all_punctual) == ([("b", ["ada"])], {}, True)
    settle(a, b)
    assert a.sessions == {"ada": "s1"} and not b.deaths


def test_a_node_that_is_cut_off_buries_nobody():
    a, b = Member("a"), Member("b")
    settle(a, b)
    for _ in range(2 * BEATS_UNTIL_DEAD):
        a.beat()
    assert not a.deaths


def test_one_lost_beat_is_a_loss_for_everyone_and_a_quiet_cluster_has_none():
    members = a, b, c = Member("a"), Member("b"), Member("c")
    settle(*members)
    before = [each.peers.losses for each in members]
    settle(*members)
    assert [each.peers.losses for each in members] == before
    a.beat(a, b)
    settle(*members)
    assert all(each.peers.losses > count for each, count in zip((a, b, c), before, strict=True))


NODES = st.integers(0, 2)


@given(st.lists(st.tuples(NODES, st.sampled_from(["ada", "bob"]), st.booleans(), st.sets(NODES))))
def test_whatever_is_lost_all_nodes_come_to_agree_on_the_newest_connections(events):
    members, open_now = [Member(name) for name in "abc"], {}
    for moment, (node, name, connects, hearers) in enumerate(events):
        members[node].peers.note_presence(Presence(name, f"s{moment}", int(connects), moment))
        members[node].beat(*(members[each] for each in hearers))
        open_now.pop((node, name), None)
        if connects:
            open_now[node, name] = f"s{moment}"
    settle(*members)
    newest = {name: session for (_, name), session in open_now.items()}
    assert [each.sessions for each in members] == [newest] * 3
