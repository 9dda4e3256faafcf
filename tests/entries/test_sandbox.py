"""What an entry can reach. Each probe is harmless, and aims only at this test's own files and sockets."""

import json
import os
import shutil
import socket
import subprocess
import sys

import pytest

from parley_arena.entrants.sandbox.bubblewrap import Sandbox
from parley_protocol.errors import Refusal
from tests.entries.support import AGREEABLE, AGREEABLE_JS, REJECTING_SH, needs_node, play_entry, write

PROBING = """
import json, os, socket, subprocess, sys

def works(action):
    try:
        action()
        return True
    except (OSError, MemoryError, subprocess.CalledProcessError):
        return False

def fill(path, megabytes):
    with open(path, "wb") as file:
        file.write(bytes(megabytes << 20))
"""


async def probe(play, **actions):
    tried = ", ".join(f"{name!r}: works(lambda: {action})" for name, action in actions.items())
    outcome = await play({"bot.py": f"{PROBING}\nprint(json.dumps({{{tried}}}))\n{AGREEABLE}"})
    assert not outcome.cause, outcome.log
    return {name for name, worked in json.loads(outcome.log.splitlines()[0]).items() if worked}


@pytest.mark.parametrize("confined", [True, False])
async def test_only_a_plain_process_reaches_the_hosts_files_and_sockets(
    request, play, sandbox, tmp_path, confined
):
    if confined:
        request.getfixturevalue("needs_bubblewrap")
    else:
        sandbox.problem = "switched off"
    write(tmp_path, {"rival/bot.py": AGREEABLE})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        actions = {
            "read a rival": f"open({str(tmp_path / 'rival/bot.py')!r}).close()",
            "read the project": f"open({__file__!r}).close()",
            "write itself": "fill('notes', 0)",
            "connect": f"socket.create_connection({listener.getsockname()!r}).close()",
            "see the runner": f"os.kill({os.getpid()}, 0)",
        }
        assert await probe(play, **actions) == (set() if confined else set(actions))


@pytest.mark.usefixtures("needs_bubblewrap")
async def test_scratch_memory_and_processes_are_there_but_limited(play):
    worked = await probe(
        play,
        small_file="fill('/tmp/a', 3)",
        second_file="fill('/tmp/b', 3)",
        elsewhere="fill('/c', 0)",
        devices="fill('/dev/c', 0)",
        runtime="fill(os.path.join(os.path.dirname(os.__file__), 'c'), 0)",
        some_memory="bytearray(100 << 20)",
        much_memory="bytearray(500 << 20)",
        namespace="subprocess.run(['unshare', '--user', 'true'], check=True, capture_output=True)",
        some_processes="[subprocess.Popen(['sleep', '60']) for _ in range(8)]",
        many_processes="[subprocess.Popen(['sleep', '60']) for _ in range(40)]",
    )
    assert worked == {"small_file", "some_memory", "some_processes"}


@pytest.mark.parametrize("problem", [None, "switched off"])
async def test_the_hosts_environment_stays_outside(play, sandbox, monkeypatch, problem):
    sandbox.problem = sandbox.problem or problem
    monkeypatch.setenv("GEMINI_API_KEY", "the-hosts-key")
    outcome = await play({"bot.py": f"import os\nprint(os.environ)\n{AGREEABLE}"})
    assert "PATH" in outcome.log and "the-hosts-key" not in outcome.log


@pytest.mark.usefixtures("needs_bubblewrap")
async def test_a_private_folder_is_hidden_even_within_the_runtime(tmp_path, monkeypatch):
    library = write(tmp_path / "library", {"course.py": "NAME = 'Games 101'", "class/ada.py": AGREEABLE})
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)
    looking = f"import course, os\nprint(course.NAME, os.listdir({str(library / 'class')!r}))\n{AGREEABLE}"
    outcome = await play_entry(tmp_path, Sandbox(private=[library / "class"]), {"bot.py": looking})
    assert outcome.log == "Games 101 []\n"


def test_a_missing_or_refusing_bubblewrap_is_named(tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("bubblewrap needs Linux")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert Sandbox().problem == "bubblewrap is not installed"
    write(tmp_path, {"bwrap": "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1"})
    (tmp_path / "bwrap").chmod(0o755)
    assert Sandbox().problem == "bubblewrap does not work here: bwrap: No permissions"


def test_a_python_that_will_not_do_is_refused(tmp_path):
    with pytest.raises(Refusal, match="there is no Python at"):
        Sandbox(str(tmp_path))
    write(tmp_path, {"bin/python": f'#!/bin/sh\nexec {sys.executable} -S -E "$@"'})
    (tmp_path / "bin/python").chmod(0o755)
    with pytest.raises(Refusal, match=r"with Parley installed.*No module named 'parley_arena'"):
        Sandbox(str(tmp_path))


@pytest.mark.usefixtures("needs_bubblewrap")
def test_an_environment_made_through_links_keeps_its_sandbox(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "python3").symlink_to(os.path.realpath(sys.executable))
    (tmp_path / "current").symlink_to("real")
    subprocess.run(
        [tmp_path / "current" / "python3", "-m", "venv", "--without-pip", tmp_path / "env"], check=True
    )
    (packages,) = (tmp_path / "env").glob("lib/*/site-packages")
    (packages / "parley.pth").write_text("\n".join(filter(None, sys.path)))
    assert Sandbox(str(tmp_path / "env")).problem is None


@pytest.mark.usefixtures("needs_bubblewrap")
async def test_an_entry_can_ask_who_it_is(play):
    asking = "import getpass, os, pwd\nprint(getpass.getuser(), pwd.getpwuid(os.getuid()).pw_dir)"
    outcome = await play({"bot.py": f"{asking}\n{AGREEABLE}"})
    assert "nobody /tmp" in outcome.log


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("javac"), reason="Java is not installed")
async def test_java_collects_its_garbage_within_the_entrys_memory(play):
    churn = """
        class Churn {
            public static void main(String[] arguments) {
                byte[][] kept = new byte[100][];
                for (int i = 0; i < 3000; i++) kept[i % 100] = new byte[1 << 20];
                System.err.println("heap " + (Runtime.getRuntime().maxMemory() < 400 << 20));
            }
        }
        """
    script = REJECTING_SH.replace("while", "java Churn.java\nwhile", 1)
    outcome = await play({"run": script, "Churn.java": churn})
    assert "heap true" in outcome.log and not outcome.faults


@needs_node
async def test_node_may_be_a_link_to_a_launcher_that_goes_by_its_name(tmp_path, monkeypatch):
    script = f'#!/bin/sh\n[ "${{0##*/}}" = node ] && exec {shutil.which("node")} "$@"'
    folder = write(tmp_path / "bin", {"launcher": script})
    (folder / "launcher").chmod(0o755)
    (folder / "node").symlink_to("launcher")
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    outcome = await play_entry(tmp_path, Sandbox(), {"bot.js": AGREEABLE_JS})
    assert outcome.cause is None and not outcome.faults
