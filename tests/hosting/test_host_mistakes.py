"""What a host is told when a control does less, or other, than they meant."""

from parley_bots.classic import linear
from tests.hosting.events import enrol, refused, rows, taking, upload, verified, when
from tests.hosting.test_latecomers import GRADED, TRIO, come_back, counts, finished, known, wait_out


async def test_ending_a_latecomer_s_wait_says_what_that_does_to_the_results(live, parley):
    before = await live.play_out(GRADED, matches_per_pair=4, finalists=2, seed=1)
    assert "early" not in " ".join(before["ranking_notes"])
    await known(live, "late")
    await live.control("admit", name="late")
    await come_back(live, {"ada": GRADED["ada"], "late": taking(1)})
    await when(live, lambda info: counts(info)["late"] == 4)

    said = await parley("tournament", "end", "t")
    assert f"never be played: {4 * (len(GRADED) - 1)}." in said
    assert not rows(await verified(live))["late"]["finalist"]
    for output in (said, await parley("tournament", "standings", "t")):
        assert "corrected for the opponents met" in output and "nobody is added to the final" in output


async def test_admitting_someone_who_forfeited_says_so_and_a_second_name_gives_another_chance(live, parley):
    await live.create(matches_per_pair=2, absent_seconds=60)
    await (await live.raw_bot("gone")).socket.close()
    for name, bot in TRIO.items():
        await live.sdk_bot(name, bot)
    await when(live, lambda info: "gone" not in info["connected"])
    await live.control("start")
    await when(live, lambda info: info["played"] == 6)
    await wait_out(live, 61)
    before = await finished(live)
    assert "nothing has changed" in await parley("tournament", "admit", "t", "Gone")
    assert (await live.info())["standings"] == before["standings"]

    await live.control("disqualify", name="gone")
    assert "Gone is in" in await parley("tournament", "admit", "t", "Gone")
    await live.control("disqualify", name="gone")
    tokens = await enrol(live, "gone again")
    assert "not on the roster" not in await parley("tournament", "admit", "t", "gone again")
    await live.sdk_bot("gone again", linear, token=tokens["gone again"])
    await come_back(live, TRIO)
    assert counts(await finished(live)) == dict.fromkeys([*TRIO, "gone again"], 6)


async def test_admitting_someone_who_is_away_warns_of_the_forfeit_and_a_pause_prevents_it(live, parley):
    await live.play_out(TRIO, matches_per_pair=2, absent_seconds=60)
    await known(live, "late")
    said = await parley("tournament", "admit", "t", "late")
    assert "late is not ready, and forfeits once it has been away for 60 s" in said
    assert "late" not in said.partition("connect again:")[2]

    await live.control("pause")
    await come_back(live, TRIO)
    await when(live, lambda info: len(info["connected"]) == 3)
    await wait_out(live, 600)
    await live.control("resume")
    assert rows(await wait_out(live, 59))["late"]["forfeits"] == 0
    await wait_out(live, 2)
    assert rows(await finished(live))["late"]["forfeits"] == 6


async def test_admitting_a_name_from_another_class_warns(live, parley):
    for id, name in (("t", "Ana Reid"), ("other", "Ana Reed")):
        await live.create(id)
        await enrol(live, name, id=id)
    assert "Ana Reed is not on the roster of t" in await parley("tournament", "admit", "t", "Ana Reed")
    assert "Warning" not in await parley("tournament", "admit", "t", "house:linear")


async def test_a_name_typed_the_other_way_round_or_without_accents_is_suggested(live):
    await live.create()
    await upload(live, 'name\n"Müller, Jörg"\n"Li, Bo"')
    await live.control("admit", name="Müller, Jörg")
    for action in ("admit", "disqualify", "mute", "revoke"):
        assert "did you mean 'Müller, Jörg'?" in await refused(live, action, name="jorg muller")
        assert "did you mean" not in await refused(live, action, name="Ana Reed")


async def test_names_with_commas_stay_apart_in_a_list(live, parley):
    await live.create(house=["linear", "thirds"], matches_per_pair=1)
    await upload(live, 'name\n"Reed, Ana"\n"Li, Bo"')
    assert "Reed, Ana; Li, Bo" in await parley("tournament", "start", "t")


async def test_a_bare_match_number_is_refused_with_the_shape_of_an_id(live, parley):
    assert "looks like spring.12" in await parley("tournament", "void", "12", status=1)
