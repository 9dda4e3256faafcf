"""A round robin of the strategist and the ten ANAC winners, with the early and the late ones told apart."""

import argparse
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import parley_arena as arena
from tuning.bargain.field import EARLY_WINNERS, LATE_WINNERS
from tuning.report import interval, table_row


class Result(NamedTuple):
    bot: str
    opponent: str
    score: float
    is_deal: bool


def table(match_rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    results = [
        Result(row[f"bot_{seat}"], row[f"bot_{other}"], row[f"score_{seat}"], row["ending"] == "deal")
        for row in match_rows
        for seat, other in ("AB", "BA")
    ]
    everyone = {result.bot for result in results}

    def scores(bot: str, opponents: Collection[str]) -> list[float]:
        return [result.score for result in results if result.bot == bot and result.opponent in opponents]

    yield table_row("Bot", "Mean", "Against 2010 to 2015", "Against 2016 to 2019", "Deals")
    yield "|---" * 5 + "|"
    for bot in sorted(everyone, key=lambda bot: -fmean(scores(bot, everyone))):
        groups = (scores(bot, group) for group in (everyone, EARLY_WINNERS, LATE_WINNERS))
        deals = fmean(result.is_deal for result in results if result.bot == bot)
        yield table_row(f"`{bot}`", *(interval(group) if group else "" for group in groups), f"{deals:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m tuning.bargain.measure", description=__doc__)
    parser.add_argument("--scenario", help="a folder of domains; by default, scenarios are drawn")
    parser.add_argument("--matches-per-pair", type=int, default=24)
    parser.add_argument("--min-discount", type=float, help="for drawn scenarios; by default, no discount")
    parser.add_argument("--early", action="store_true", help="leave out the winners of 2016 to 2019")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    winners = EARLY_WINNERS if options.early else EARLY_WINNERS + LATE_WINNERS
    results = arena.tournament(
        ["strategist", *(f"negmas_genius_agents:{name}" for name in winners)],
        game="bargain",
        rules={} if options.min_discount is None else {"min_discount": options.min_discount},
        scenario=options.scenario,
        matches_per_pair=options.matches_per_pair,
        seed=options.seed,
    )
    print(*table(results.match_rows()), sep="\n")
    print("Faults:", {row.name: row.faults for row in results.standings if row.faults} or "none")


if __name__ == "__main__":
    main()
