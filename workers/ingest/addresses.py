"""Which addresses a download may connect to."""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address
Allowance = tuple[Address, int | None]  # on one port, or on any

_NAT64 = IPv6Network("64:ff9b::/96")


def is_permitted(address: str, port: int, allowances: Iterable[Allowance]) -> bool:
    """Public addresses are, and those that MATINEE_ALLOW_HOSTS names."""
    target = _unwrapped(ip_address(address))
    is_site_local = isinstance(target, IPv6Address) and target.is_site_local
    if target.is_global and not (target.is_multicast or target.is_reserved or is_site_local):
        return True
    return any(target == host and allowed in (None, port) for host, allowed in allowances)


def resolve(hosts: Iterable[str]) -> list[Allowance]:
    """The addresses of hosts written as `name`, `name:port` or a bare IPv6 address."""
    allowances: list[Allowance] = []
    for host in hosts:
        bracketed = f"[{host}]" if host.count(":") > 1 and "[" not in host else host
        try:
            parts = urlsplit(f"//{bracketed}")
            found = socket.getaddrinfo(parts.hostname, None, type=socket.SOCK_STREAM)
            allowances += [(_unwrapped(ip_address(each[4][0])), parts.port) for each in found]
        except (OSError, ValueError):
            continue  # a name that leads nowhere allows nothing
    return allowances


def _unwrapped(address: Address) -> Address:
    """An IPv6 address may only be a wrapper around an IPv4 one."""
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return IPv4Address(address.packed[-4:])
        return address.ipv4_mapped or address.sixtofour or address
    return address
