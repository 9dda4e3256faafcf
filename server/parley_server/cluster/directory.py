"""Which bot is connected where. Every node keeps its own copy, and reaches the same verdicts."""

from collections.abc import Callable, Iterable

from parley_server.bus.topics import Presence


class Directory:
    def __init__(self, on_change: Callable[[Presence], None]) -> None:
        """`on_change` hears of a name's newest connection, and of the end of its last."""
        self._on_change = on_change
        self._by_node: dict[str, dict[str, Presence]] = {}
        self._newest: dict[str, Presence] = {}

    def on_node(self, node: str) -> list[Presence]:
        return list(self._by_node.get(node, {}).values())

    def newest(self, name: str) -> Presence | None:
        return self._newest.get(name)

    def update(self, node: str, changes: Iterable[Presence]) -> None:
        bots = self._by_node.setdefault(node, {})
        for presence in changes:
            if presence.max_matches:
                bots[presence.name] = presence
            else:
                bots.pop(presence.name, None)
            self._review(presence.name)

    def replace(self, node: str, everyone: Iterable[Presence]) -> None:
        before, self._by_node[node] = self._by_node.get(node, {}), {each.name: each for each in everyone}
        for name in before | self._by_node[node]:
            self._review(name)

    def forget(self, node: str) -> list[str]:
        """Returns the names that were connected there."""
        names = list(self._by_node.pop(node, ()))
        for name in names:
            self._review(name)
        return names

    def _review(self, name: str) -> None:
        connections = [bots[name] for bots in self._by_node.values() if name in bots]
        if connections:
            newest = max(connections, key=_precedence)
            if newest != self._newest.get(name):
                self._newest[name] = newest
                self._on_change(newest)
        elif ended := self._newest.pop(name, None):
            self._on_change(Presence(name, ended.session))


def _precedence(connection: Presence) -> tuple[int, float, str]:
    """No revoked token takes the name from one that wasn't."""
    return -len(connection.scope.barred), connection.opened_at, connection.session
