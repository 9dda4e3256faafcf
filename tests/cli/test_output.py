"""Standard output."""

import io
from contextlib import redirect_stdout

from parley_cli.output.terminal import write_bytes


class TakesThree(io.BytesIO):
    def write(self, data):
        return super().write(data[:3])


def test_output_is_whole_when_a_write_takes_only_a_part():
    with redirect_stdout(io.TextIOWrapper(TakesThree())) as stream:
        write_bytes(b"0123456789")
    assert stream.buffer.getvalue() == b"0123456789"
