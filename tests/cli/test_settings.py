import pytest

from parley_arena.runs.settings import load_settings
from parley_protocol.errors import Refusal


@pytest.fixture
def config(tmp_path):
    return tmp_path / "spring.toml"


def test_flags_beat_the_file_which_beats_the_defaults(config):
    config.write_text('id = "spring"\ngame = "haggle"\nseed = 1\n[rules]\nrounds = 3', encoding="utf-16")
    settings = load_settings(config, {"id": "local", "title": "Mine"}, game=None, seed=0)
    assert (settings.id, settings.title, settings.game, settings.seed) == ("spring", "Mine", "haggle", 0)
    assert settings.rules == {"rounds": 3}


def test_a_scenario_named_in_the_file_is_found_beside_it(config):
    config.write_text('scenario = "flat.csv"')
    config.with_name("flat.csv").write_text("3\nLamp,1,2")
    assert load_settings(config, id="t").scenario == {
        "pool": {"Lamp": 1},
        "values": {"A": {"Lamp": 1}, "B": {"Lamp": 2}},
        "rounds": 3,
    }


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("game = haggle", {}, r"spring\.toml is not valid TOML: .*line 1"),
        ("move_second = 3", {}, "no setting 'move_second'; did you mean 'move_seconds'"),
        ("rounds = 3", {}, r"a rule of the game goes under \[rules\]"),
        ('move_seconds = "ten"', {}, r"spring\.toml: move_seconds: Expected `float`, got `str`"),
        ("", {"matches_per_pair": 0}, "--matches-per-pair: Expected `int` >= 1"),
        ("", {"id": None}, "a tournament needs an id"),
        ('scenario = "lost.csv"', {}, r"can't read .*lost\.csv: No such file"),
        ('scenario = "spring.toml"', {}, r"spring\.toml, line 1: the round limit is missing"),
    ],
)
def test_a_mistake_is_refused_with_its_place(config, text, flags, cause):
    config.write_text(text)
    with pytest.raises(Refusal, match=cause):
        load_settings(config, **{"id": "t", **flags})
