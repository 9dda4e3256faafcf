import os

import pytest

from tests.support.backends import Nats, Postgres, find_program


def require(program):
    if not find_program(program):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{program} is not installed")


@pytest.fixture(scope="package")
def postgres():
    require("postgres")
    with Postgres() as server:
        yield server


@pytest.fixture
def database(postgres):
    return postgres.empty_database()


@pytest.fixture
def nats():
    require("nats-server")
    with Nats() as server:
        yield server
