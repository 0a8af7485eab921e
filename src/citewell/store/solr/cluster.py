"""Creates a library's two Solr collections, and checks their health."""

import io
import time
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from typing import Any

from citewell.errors import IndexMismatchError, StoreError
from citewell.store.solr.client import WRITE_SECONDS, Client, RefusedError
from citewell.store.solr.manifest import FORMAT

_CONFIG = f"citewell-{FORMAT}"
_REPLICAS = 2


def create(client: Client) -> int:
    """Make whichever collection is missing, while others may be doing the same. Return the number of shards."""
    address, cluster = client.address, _status(client)
    existing, nodes = cluster["collections"], len(cluster["live_nodes"])
    for name in (address.name, address.blobs):
        if name in existing and existing[name].get("configName") != _CONFIG:
            raise IndexMismatchError(f"the collection {name} is not this citewell's. End the address in another name.")
    if nodes == 1 < len(address.hosts) and not address.replicas:
        raise StoreError(
            f"only one node of {address} is up, so a new library would have no second replica. "
            "Start another, or end the address in ?replicas=1."
        )
    shards = address.shards or nodes
    for name, count in ((address.name, shards), (address.blobs, (shards + 1) // 2)):
        if name not in existing:
            _create(client, name, count, address.replicas or min(_REPLICAS, nodes))
    return _await_leaders(client)


def problems(client: Client) -> Iterator[str]:
    cluster = _status(client)
    for name, shard, replicas in _shards(client, cluster):
        for replica in replicas:
            if not _is_active(replica, cluster):
                node = replica["node_name"].removesuffix("_solr")
                yield f"the replica of {name}'s {shard} on {node} is not active. Start that node, or replace it."


def size(client: Client, name: str) -> int:
    """Return the bytes of one replica of every shard."""
    shards = client.admin("collections", action="COLSTATUS", collection=name, coreInfo="true")[name]["shards"]
    cores = (shard.get("leader", {}).get("segInfos", {}).get("info", {}).get("core", {}) for shard in shards.values())
    return round(sum(core.get("sizeInGB", 0) for core in cores) * 2**30)


def _create(client: Client, name: str, shards: int, replicas: int) -> None:
    if _CONFIG not in client.admin("configs", action="LIST")["configSets"]:
        with suppress(RefusedError):  # Another process was first. If not, the next step says what is wrong.
            params, headers = {"action": "UPLOAD", "name": _CONFIG}, {"Content-Type": "application/octet-stream"}
            client.send("admin/configs", writing=True, params=params, headers=headers, content=_configuration())
    layout = {"numShards": shards, "replicationFactor": replicas, "collection.configName": _CONFIG}
    try:
        client.admin("collections", writing=True, action="CREATE", name=name, **layout)
    except RefusedError:
        if name not in _status(client)["collections"]:
            raise


def _await_leaders(client: Client) -> int:
    deadline = time.monotonic() + WRITE_SECONDS
    while time.monotonic() < deadline:
        cluster = _status(client)
        shards = list(_shards(client, cluster))
        led = [any(each.get("leader") and _is_active(each, cluster) for each in replicas) for *_, replicas in shards]
        if all(led) and len({name for name, *_ in shards}) == 2:
            return sum(name == client.address.name for name, *_ in shards)
        time.sleep(0.2)
    raise StoreError(f"a shard of {client.address} has no leader. Check Solr's log.")


def _status(client: Client) -> Any:
    return client.admin("collections", action="CLUSTERSTATUS")["cluster"]


def _shards(client: Client, cluster: Any) -> Iterator[tuple[str, str, list[Any]]]:
    for name in (client.address.name, client.address.blobs):
        for shard, about in cluster["collections"].get(name, {}).get("shards", {}).items():
            if about["state"] == "active":
                yield name, shard, list(about["replicas"].values())


def _is_active(replica: Any, cluster: Any) -> bool:
    return replica["state"] == "active" and replica["node_name"] in cluster["live_nodes"]


def _configuration() -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in ("solrconfig.xml", "schema.xml"):
            archive.writestr(name, files(__package__).joinpath("conf", name).read_bytes())
    return packed.getvalue()
