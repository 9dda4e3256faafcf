"""Strategy files, and the examples that ship with Parley."""

from pathlib import Path

from parley_protocol.errors import Refusal
from parley_protocol.helpers.text import decode_text
from parley_protocol.prompts import clean_prompt
from parley_protocol.tournaments import DEFAULT_PROMPT_LENGTH

_EXAMPLES = Path(__file__).parent / "examples"


def example_names() -> list[str]:
    return ["aggressive", "cooperative", "detective"]


def read_strategy(spec: str, limit: int | None = DEFAULT_PROMPT_LENGTH) -> str:
    """A file's prompt. With no such file, `NAME`, `NAME.txt` and `prompts/NAME.txt` mean an example."""
    path = Path(spec)
    if not path.is_file() and path.parent in (Path(), Path("prompts")) and path.stem in example_names():
        path = _EXAMPLES / f"{path.stem}.txt"
    try:
        return clean_prompt(decode_text(path.read_bytes(), spec), spec, limit)
    except FileNotFoundError:
        examples = ", ".join(example_names())
        raise Refusal("not_found", f"there is no file {spec}; the example prompts are {examples}") from None
    except OSError as error:
        raise Refusal("bad_message", f"can't read {spec}: {error.strerror}") from None
    except ValueError as error:
        raise Refusal("bad_message", str(error)) from None
