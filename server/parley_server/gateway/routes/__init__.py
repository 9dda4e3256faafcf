"""The HTTP API. Each module here exports a `router`."""

from importlib import import_module
from pkgutil import iter_modules

from parley_server.gateway.routing import Router


def routers() -> list[Router]:
    return [import_module(f"{__name__}.{module.name}").router for module in iter_modules(__path__)]
