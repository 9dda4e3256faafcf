"""The rules of `split`."""

from collections.abc import Mapping
from pathlib import Path
from random import Random

from msgspec.structs import replace

from parley_games.offers import OffersGame
from parley_games.split.analysis import analyse, proposals, stakes
from parley_games.split.drawing import SplitScenario, check_size, draw_last_round, draw_scenario, value_lists
from parley_games.split.narration import SplitNarrator
from parley_games.split.scenario_file import LARGEST_VALUE, read_scenario
from parley_games.split.state import SplitState
from parley_games.split.wording import SplitPrompter, describe
from parley_protocol import Encoding, IllegalMove, Outcome, Public, Seat, limits
from parley_protocol.split import Bundle, SplitEntry, SplitMove, SplitRules, SplitView, propose

_TURN_ORDER = (("A",), ("B",))


class Split(OffersGame[SplitRules, SplitScenario, SplitState, SplitView, SplitMove]):
    name = "split"
    config_type = SplitRules
    scenario_type = SplitScenario
    view_type = SplitView
    move_type = SplitMove
    narrator = SplitNarrator
    prompter = SplitPrompter
    renderer = Path(__file__).parent / "web" / "index.js"
    starter = Path(__file__).parent / "starter"
    describe = staticmethod(describe)
    analyse = staticmethod(analyse)
    debrief_stakes = staticmethod(stakes)
    debrief_proposals = staticmethod(proposals)
    read_scenario = staticmethod(read_scenario)
    changes = OffersGame.changes

    def deal(self, config: SplitRules, rng: Random) -> SplitScenario:
        return draw_scenario(config, rng)

    def start(self, config: SplitRules, scenario: SplitScenario) -> SplitState:
        return SplitState(config, scenario)

    def to_move(self, state: SplitState) -> tuple[Seat, ...]:
        return _TURN_ORDER[len(state.history) % 2]

    def view(self, state: SplitState, seat: Seat) -> SplitView:
        return SplitView(
            seat=seat,
            pool=state.scenario.pool,
            values=state.scenario.values[seat],
            round=len(state.history) // 2 + 1,
            rounds=state.rules.rounds,
            no_deal=state.no_deal,
            offer=None if state.proposer == seat else state.offered,
            history=state.history,
            rules=state.rules,
        )

    def public(self, state: SplitState) -> Public:
        setup = {
            "pool": state.scenario.pool,
            "rounds": state.rules.rounds,
            "no_deal": state.no_deal,
            "rules": state.rules,
        }
        return Public(setup, state.history)

    def check(self, view: SplitView, move: SplitMove) -> None:
        super().check(view, move)
        if move.action != "propose":
            return
        if view.rules.final_offer and not view.can_be_answered:
            raise IllegalMove(f"the final offer has been made; {' or '.join(view.legal_actions)} it")
        if move.keep is None:
            raise IllegalMove('a proposal needs "keep": the count of each item that you would take')
        for item, count in move.keep.items():
            available = view.pool.get(item)
            if available is None:
                raise IllegalMove(f"keep names {item[:100]!r} but the pool has only {', '.join(view.pool)}")
            if count > available:
                raise IllegalMove(f"keep.{item} is {count} but the pool has {available}")
            if count < 0:
                raise IllegalMove(f"keep.{item} is {count} but a count can't be negative")

    def step(self, state: SplitState, moves: Mapping[Seat, SplitMove]) -> SplitState:
        ((seat, move),) = moves.items()
        message = move.message if move.message and state.rules.messages else ""
        keep: Bundle | None = None
        proposer, offered = state.proposer, state.offered
        if move.action == "propose":
            asked, keep, proposer, offered = move.keep or {}, {}, seat, {}
            for item, count in state.scenario.pool.items():
                keep[item] = kept = asked.get(item, 0)
                offered[item] = count - kept
        entry = SplitEntry(seat=seat, action=move.action, keep=keep, message=message)
        history = state.history + (entry,)  # noqa: RUF005 (unpacking copies it twice)
        return SplitState(state.rules, state.scenario, history, proposer, offered)

    def outcome(self, state: SplitState) -> Outcome | None:
        if deal := state.deal:
            return Outcome("deal", {seat: state.score(seat, bundle) for seat, bundle in deal.items()})
        if state.is_out_of_rounds:
            return Outcome("no_deal", dict.fromkeys("AB", state.no_deal))
        return None

    def forfeit_score(self, state: SplitState, seat: Seat) -> float:
        return state.no_deal

    def sample(self, view: SplitView, rng: Random) -> SplitMove:
        action = rng.choice(view.legal_actions)
        if action == "propose":
            return propose({item: rng.randint(0, count) for item, count in view.pool.items()})
        return SplitMove(action)

    def redraw(self, config: SplitRules, scenario: SplitScenario, seat: Seat, rng: Random) -> SplitScenario:
        drawn = value_lists(config, tuple(scenario.pool.values())).sample(rng)
        if max(drawn) <= 0:
            return scenario
        values = {**scenario.values, seat: dict(zip(scenario.pool, drawn, strict=True))}
        # The deadline is kept from both seats, so it may change along with either's values.
        return replace(scenario, values=values, last_round=draw_last_round(config, rng))

    def encoding(self, config: SplitRules, fixed: SplitScenario | None) -> Encoding:
        # Here, so that a referee never loads NumPy for it.
        from parley_games.split.encoding import SplitEncoding

        return SplitEncoding(fixed.pool if fixed else dict.fromkeys(config.items, config.max_count))

    def adopt(self, config: SplitRules, scenario: SplitScenario) -> SplitRules:
        if not 1 <= len(scenario.pool) <= limits.ITEMS:
            raise ValueError(f"a pool has 1 to {limits.ITEMS:,} items, not {len(scenario.pool):,}")
        if scenario.values.keys() != {"A", "B"}:
            raise ValueError("values must have exactly the seats A and B")
        for seat, values in scenario.values.items():
            if odd := values.keys() ^ scenario.pool.keys():
                raise ValueError(f"{min(odd)!r} must be both in the pool and in the values for {seat}")
            if not all(abs(value) <= LARGEST_VALUE for value in values.values()):
                raise ValueError(f"the values for {seat} must lie within ±{LARGEST_VALUE:,}")
            if config.scoring == "share" and max(values.values()) <= 0:
                raise ValueError(f"nothing has a positive value for {seat}, so its share can't be scored")
        adopted = replace(
            config, items=tuple(scenario.pool), rounds=scenario.rounds or config.rounds, fixed=True
        )
        check_size(adopted)
        return adopted

    def deal_fixed(self, config: SplitRules, scenario: SplitScenario, rng: Random) -> SplitScenario:
        return SplitScenario(scenario.pool, scenario.values, last_round=draw_last_round(config, rng))
