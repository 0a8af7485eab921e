"""The guard alone. Names are resolved from a table, and nothing here opens a socket."""

import httpx2
import pytest

from citewell.addresses import RefusedAddressError, public_addresses

PUBLIC = "93.184.216.34"
NAMES = {
    "site.test": [PUBLIC, PUBLIC],
    "localhost": ["127.0.0.1"],
    "2130706433": ["127.0.0.1"],
    "both.test": [PUBLIC, "10.0.0.5"],
    "scoped.test": ["fe80::1%eth0"],
}


def resolve(host):
    if host not in NAMES:
        raise OSError("no such name")
    return NAMES[host]


@pytest.mark.parametrize(
    "host",
    [
        *["127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.7.7", "100.64.0.1"],
        *["192.0.0.99", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"],
        *["[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[fec0::1]", "[ff02::1]", "[2001::1]"],
        *["[::ffff:127.0.0.1]", "[::127.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:a00:1::]"],
        *["localhost", "LOCALHOST", "2130706433", "both.test", "scoped.test", "absent.test"],
    ],
)
def test_whatever_is_not_public_is_refused_in_the_same_words(host):
    with pytest.raises(RefusedAddressError, match=r"^That address is not on the public internet\.$"):
        public_addresses(httpx2.URL(f"http://{host}:8080/"), resolve)


@pytest.mark.parametrize("url", ["file:///notes.txt", "ftp://site.test/", "http://me:pw@site.test/", "/path"])
def test_only_plain_web_addresses_pass(url):
    with pytest.raises(RefusedAddressError, match="Only http"):
        public_addresses(httpx2.URL(url), resolve)


@pytest.mark.parametrize(
    ("host", "address"), [("site.test", PUBLIC), (PUBLIC, PUBLIC), ("[2606:2800::1]", "2606:2800::1")]
)
def test_a_public_host_gives_the_addresses_to_connect_to(host, address):
    assert public_addresses(httpx2.URL(f"https://{host}/"), resolve) == [address]
