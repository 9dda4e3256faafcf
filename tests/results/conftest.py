from tests.cli.conftest import parley  # noqa: F401
