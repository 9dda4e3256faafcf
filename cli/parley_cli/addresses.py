"""Where others can reach a server on this machine."""

import ipaddress
from urllib.parse import urlsplit

import ifaddr

from parley_protocol.errors import Refusal
from parley_sdk.address import http_url

_VIRTUAL_ADAPTERS = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def public_origin(url: str) -> str:
    """Spelled as a browser spells it in an `Origin` header."""
    parts = urlsplit(http_url(url))
    if "://" not in url or parts.path or parts.username:
        raise Refusal(
            "bad_message", f"--public-url takes a scheme and a host, like https://arena.example: {url}"
        )
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(_DEFAULT_PORTS[parts.scheme])}"


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses, likeliest first. It asks the system and sends nothing."""
    adapters = sorted(ifaddr.get_adapters(), key=lambda each: each.nice_name.startswith(_VIRTUAL_ADAPTERS))
    found = [ipaddress.ip_address(ip.ip) for each in adapters for ip in each.ips if isinstance(ip.ip, str)]
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]
