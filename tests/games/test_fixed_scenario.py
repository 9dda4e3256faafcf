import msgspec

from tests.support.split import scenario_of

FLAT = msgspec.to_builtins(scenario_of(lamp=(6, 1), rug=(2, 5)))


async def test_a_fixed_scenario_and_its_analysis_stay_hidden_until_the_tournament_ends(live):
    created = await live.create(game="items", scenario=FLAT, matches_per_pair=2, concurrency=1)
    assert "bots can learn it" in created["warnings"][0]
    assert created["settings"]["scenario"] is None
    bots = {name: await live.raw_bot(name) for name in ("ada", "bo")}
    await live.control("start")

    async def agree():
        (match,) = (await live.get("/api/tournaments/t/live"))["matches"]
        opener, other = (bots[match["seats"][seat]] for seat in "AB")
        await opener.move(await opener.skip_to("turn"), action="propose", keep={"lamp": 1})
        await other.move(await other.skip_to("turn"), action="accept")
        return (await other.skip_to("result"))["match"]

    first = await agree()
    assert (await live.get(f"/api/matches/{first}"))["scenario"] is None
    assert (await live.http.get(f"/api/matches/{first}/analysis")).is_client_error

    await agree()
    await bots["ada"].skip_to("finished")
    assert (await live.get(f"/api/matches/{first}"))["scenario"] == FLAT
    analysis = await live.get(f"/api/matches/{first}/analysis")
    assert (analysis["deal"]["points"], analysis["pareto_optimal"]) == ({"A": 6, "B": 5}, True)
