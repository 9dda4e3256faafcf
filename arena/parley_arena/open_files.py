"""Each connection and each pipe is an open file, and the usual allowance is 256 or 1,024."""

import sys
from contextlib import suppress

from parley_protocol import limits

_WANTED = 2 * limits.CONNECTIONS + 1_000
_MOST_ON_MACOS = 10_240


def allow_many_open_files() -> int | None:
    """Gives the allowance that this process now has, or None if it has no limit."""
    if sys.platform == "win32":
        return None
    import resource

    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (_WANTED, ceiling, _MOST_ON_MACOS):
        if 0 <= allowed < wanted <= _WANTED:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, ceiling))
                allowed = wanted
    return allowed if allowed >= 0 else None
