"""Python bots that come as packages, and those of a framework that Parley can't play."""

import sys

import pytest

import parley_arena as arena
from parley_arena.entrants.specs import Spec
from parley_protocol.errors import Refusal
from tests.entries.support import write


def package(word):
    return {
        "__init__.py": "from .final import Final as MAIN_AGENT\nfrom . import bot",
        "bot.py": "def skeleton(view): raise NotImplementedError",
        "parts/words.py": f"WORD = {word!r}",
        "final.py": """
            class Final:
                def move(self, view):
                    from .parts.words import WORD
                    return {"action": "reject", "message": WORD}
            """,
    }


@pytest.fixture(autouse=True)
def modules_restored():
    yield
    for name in [
        name for name in sys.modules if name.startswith(("my_team", "parley_package_", "geniusweb"))
    ]:
        del sys.modules[name]


@pytest.mark.parametrize("folder", ["my_team", "json", "my team (1)"])
@pytest.mark.parametrize("main", ["__init__.py", "final.py"])
def test_two_packages_of_one_name_each_play_with_their_own_modules(tmp_path, folder, main):
    files = [str(write(tmp_path / word / folder, package(word)) / main) for word in ("one", "two")]
    history = arena.play(*files, raise_errors=True).to_dict()["history"]
    assert [entry["message"] for entry in history[:2]] == ["one", "two"]
    assert hasattr(sys.modules["json"], "loads")


@pytest.mark.parametrize("is_installed", [True, False])
def test_a_geniusweb_party_is_told_that_it_is_not_supported(tmp_path, is_installed):
    party = "from geniusweb.party import DefaultParty\nclass Mine(DefaultParty): pass\ndef helper(x): pass"
    library = {"geniusweb/__init__.py": "", "geniusweb/party.py": "class DefaultParty: pass"}
    write(tmp_path, {"my_team.py": party, **(library if is_installed else {})})
    with pytest.raises(Refusal, match="GeniusWeb party"):
        arena.play(str(tmp_path / "my_team.py"), "linear")
    sys.path.remove(str(tmp_path))


@pytest.mark.parametrize("spec", ["league.team:MAIN_AGENT", "league/team.py:MAIN_AGENT"])
def test_a_main_agent_is_named_after_its_module(spec):
    assert Spec.parse(spec).name == "team"
