"""Which addresses a page may be fetched from: those on the public internet, and no others."""

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2

Resolver = Callable[[str], Sequence[str]]

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python calls these global, in some versions or in all. The last is how Azure's machines reach their host.
_NOT_PUBLIC = tuple(ip_network(block) for block in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32"))


class RefusedAddressError(Exception):
    """The page was not opened. The message says why."""


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def public_addresses(url: httpx2.URL, resolve: Resolver = look_up) -> list[str]:
    """Return the IP addresses to connect to for `url`. Looking its name up again could give others."""
    if url.scheme not in ("http", "https") or not url.raw_host or url.userinfo:
        raise RefusedAddressError("Only http and https addresses with no login are opened.")
    host = url.raw_host.decode("ascii")
    try:
        addresses = [ip_address(host)]
    except ValueError:
        try:
            addresses = [ip_address(found) for found in resolve(host)]
        except (OSError, ValueError):
            addresses = []
    # A name that does not exist reads the same, or the reply would map the private network.
    if not addresses or not all(is_public(address) for address in addresses):
        raise RefusedAddressError("That address is not on the public internet.")
    return [str(address) for address in dict.fromkeys(addresses)]


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in block for block in _NOT_PUBLIC)
    # These forms reach the IPv4 address that they hold.
    inner = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
    if inner is not None:
        return is_public(inner)
    return address in _GLOBAL_UNICAST and address.is_global and address.teredo is None
