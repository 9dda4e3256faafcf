"""How gateways and referees reach each other. A bus may lose messages: owed turns are sent again."""

from parley_server.bus.base import Bus, NoResponder, Unsubscribe

__all__ = ["Bus", "NoResponder", "Unsubscribe"]
