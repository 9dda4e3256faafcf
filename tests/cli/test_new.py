import io
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import parley_bots
from parley_games.council.game import Council
from parley_protocol.errors import Refusal
from parley_server.gateway import wheel as wheels
from parley_server.gateway.wheel import wheel_name


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


@pytest.mark.parametrize("game", ["challenge", "items", "bargain", "job-offer", "council"])
def test_a_new_python_bot_passes_its_own_tests(parley, game):
    assert "cd 'my bot'" in parley(f"new 'my bot' --game {game}")
    tested = run(sys.executable, "-m", "unittest", cwd="my bot")
    assert tested.returncode == 0 and "Ran 2 tests" in tested.stderr, tested.stderr


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("game", ["challenge", "bargain", "council"])
def test_a_new_javascript_bot_passes_its_own_tests(parley, game):
    parley(f"new mine --js --game {game}")
    tested = run("node", "--test", "--test-reporter=tap", cwd="mine")
    assert tested.returncode == 0 and "# pass 2" in tested.stdout, tested.stdout


def test_nothing_is_overwritten_and_a_game_without_a_starter_names_those_with_one(
    parley, tmp_path, monkeypatch
):
    monkeypatch.setattr(Council, "starter", None)
    (tmp_path / "test_bot.py").write_text("mine")
    with pytest.raises(Refusal, match=r"already has test_bot\.py"):
        parley("new .")
    with pytest.raises(Refusal, match=r"council has no python bot.*bargain"):
        parley("new mine --game council")
    assert [(file.name, file.read_text()) for file in tmp_path.rglob("*.py")] == [("test_bot.py", "mine")]


@pytest.mark.slow
async def test_the_server_hands_out_a_wheel_of_itself(live, tmp_path):
    path = (await live.get("/api/catalog"))["wheel"]
    wheel = tmp_path / path.rpartition("/")[2]
    wheel.write_bytes((await live.http.get(path)).content)
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "__pycache__" in name]
    pip = (sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--no-compile")
    installed = run(*pip, "--target", "site", wheel.name)
    assert installed.returncode == 0, installed.stderr
    script = "import sys; sys.path[:0] = ['site']; import parley_cli.main as m; print(m); m.main()"
    made = run(sys.executable, "-c", script, "new", "mine")
    assert "site/parley_cli" in made.stdout.splitlines()[0] and (tmp_path / "mine" / "bot.py").is_file(), (
        made.stderr
    )
    assert (await live.http.get("/install/other.whl")).status_code == 404


async def test_the_wheel_holds_no_file_that_the_host_put_in_the_package(live):
    own = Path(parley_bots.__file__).parent / "prompted" / "examples" / "a-secret-of-the-tests.txt"
    own.write_text("Never concede.")
    try:
        wheels.wheel.cache_clear()
        served = await live.http.get(f"/install/{wheel_name()}")
    finally:
        own.unlink()
    names = zipfile.ZipFile(io.BytesIO(served.content)).namelist()
    assert "parley_bots/prompted/examples/cooperative.txt" in names and not any(
        "secret-of" in n for n in names
    )
