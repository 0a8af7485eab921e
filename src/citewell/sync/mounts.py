"""Lists the folder and the added sources as one tree, and guards against mass deletion when one is unmounted."""

import json
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from citewell.config import CONFIG_NAME, AccessRule, matches
from citewell.errors import StoreError, UsageError
from citewell.store import Policy, Store
from citewell.store.mounts import LOCAL, Mount
from citewell.store.policy import rules_over
from citewell.store.sources import fetched
from citewell.store.uploads import is_upload
from citewell.sync.report import Skipped, Warned
from citewell.sync.walk import Listing, walk

# A folder of at least this many sources that is down to a tenth of them has more likely been unmounted than emptied.
LARGE_FOLDER = 20

_KEPT = "Its last content is kept."
_FOLDER = ""


@dataclass(kw_only=True)
class Tree(Listing):
    """The folder's listing, with each added source's under its name."""

    parts: dict[str, Listing] = field(default_factory=dict)
    mounts: dict[str, Mount] = field(default_factory=dict)
    warnings: list[Warned] = field(default_factory=list)
    closed: set[str] = field(default_factory=set)
    """The local sources whose own access rules are stricter than the library's, or cannot be read."""

    def path(self, source: str) -> Path:
        name, _, rest = source.partition("/")
        return self.parts[name].path(rest) if name in self.parts else super().path(source)

    def is_diverted(self, path: Path) -> bool:
        holders = [part for part in (self, *self.parts.values()) if path.is_relative_to(part.base)]
        return Listing.is_diverted(max(holders, key=lambda part: len(part.base.parts)), path)

    def attach(self, mount: Mount, part: Listing) -> None:
        prefix = f"{mount.name}/"
        self.parts[mount.name] = part
        for path, entry in part.files.items():
            if is_selected(mount, path) and is_selected(mount, entry.target or path):
                self.files[prefix + path] = entry._replace(target=entry.target and prefix + entry.target)
            else:
                self.left_out["--include or --exclude"] += 1
        self.skipped += (Skipped(prefix + each.source, each.reason) for each in part.skipped)
        self.unknown.update(prefix + path for path in part.unknown)
        self.withheld.update(prefix + path for path in part.withheld)
        self.left_out += part.left_out

    def keep(self, mount: Mount, why: str) -> None:
        """Keep an unreadable source's content: none of its files counts as deleted."""
        self.unknown.add(mount.name)
        self.warnings.append(Warned(mount.name, f"{why} {_KEPT}"))

    def closes(self, source: str) -> bool:
        return source.partition("/")[0] in self.closed

    def count(self, sources: Iterable[str]) -> Counter[str]:
        """Return how many of `sources` each added source has, and the folder under the empty name."""
        names = (source.partition("/")[0] for source in sources)
        return Counter(name if name in self.mounts else _FOLDER for name in names)


def listed(store: Store, policy: Policy) -> Tree:
    mounts = {mount.name: mount for mount in store.settings().mounts}
    present = [mount for mount in mounts.values() if not mount.removed]
    besides = (store.home, policy.path)
    own = walk(store.folder, besides=besides, taken={mount.name.casefold() for mount in present})
    tree = Tree(**vars(own), mounts=mounts)
    for mount in present:
        if mount.kind == LOCAL:
            try:
                tree.closed.add(mount.name)
                require_same_rules(mount, policy)
                tree.closed.remove(mount.name)
                tree.attach(mount, walk(mount.root(store.home), besides=besides))
            except UsageError as error:
                tree.keep(mount, str(error))
        else:
            _attach_mirror(tree, store, mount)
    return tree


def is_selected(mount: Mount, path: str) -> bool:
    included = not mount.include or any(matches(pattern, path) for pattern in mount.include)
    return included and not any(matches(pattern, path) for pattern in mount.exclude)


def is_emptied(before: int, now: int) -> bool:
    return before >= LARGE_FOLDER and now * 10 <= before


def guard_deletions(tree: Tree, store: Store, sources_before: int) -> None:
    """Refuse a folder that has lost nearly all of its files, and keep the content of a local source that has."""
    local = [tree.mounts[name] for name in tree.parts if tree.mounts[name].kind == LOCAL]
    now = tree.count(tree.files) if tree.mounts else Counter({_FOLDER: len(tree.files)})
    if not local and not is_emptied(sources_before, now[_FOLDER]):
        return
    before = Counter({_FOLDER: sources_before - len(store.blobs("uploads").listing())})
    with suppress(StoreError):  # A damaged index is being rebuilt.
        held = (file.source for file in store.files().values() if file.content and not is_upload(file.source))
        before = tree.count(source for source in held if not tree.withholds(source))
    advice = "Mount its drive, or if the files are meant to be gone, run `citewell index --accept-deletions`"
    if is_emptied(before[_FOLDER], now[_FOLDER]):
        raise UsageError(
            f"{store.folder} held {before[_FOLDER]:,} files and now has {now[_FOLDER]:,}, so none was removed. "
            f"{advice} on it."
        )
    for mount in local:
        if is_emptied(before[mount.name], now[mount.name]) or (before[mount.name] and not now[mount.name]):
            tree.keep(mount, f"it held {before[mount.name]:,} files and now has {now[mount.name]:,}. {advice}.")


def require_all(tree: Tree) -> None:
    """Refuse to rebuild while a source's last content is only in the index, since a rebuild starts from nothing."""
    if absent := sorted(tree.unknown & tree.mounts.keys()):
        raise UsageError(
            f"the source {absent[0]} cannot be read whole now, so a rebuild could lose its content. "
            "Refresh or remove it first, or add --accept-deletions."
        )


def require_same_rules(mount: Mount, policy: Policy) -> None:
    """Refuse a local source that has access rules of its own, until the library's rules are as strict."""
    ours = policy.current().config.rules
    for theirs in rules_over(Path(mount.address)):
        needed, whole = theirs.under(mount.name), AccessRule(f"/{mount.name}", theirs.groups)
        if not any(
            rule.implies(each) for rule in ours for each in (needed, whole, AccessRule(mount.name, theirs.groups))
        ):
            groups = ", ".join(f'"{group}"' for group in theirs.groups)
            raise UsageError(
                f"a {CONFIG_NAME} in or above {mount.address} has access rules, and only the library's own are in "
                f'force. Put `"{needed.pattern}" = [{groups}]` under [access] in {policy.path}.'
            )


def _attach_mirror(tree: Tree, store: Store, mount: Mount) -> None:
    last = fetched(store, mount)
    # Before the walk, since a refresh may end between the two.
    try:
        tree.unknown.update(f"{mount.name}/{path}" for path in json.loads(mount.whole_mark(store.home).read_bytes()))
    except (OSError, ValueError):
        tree.unknown.add(mount.name)
    try:
        tree.attach(mount._replace(include=(), exclude=()), walk(mount.root(store.home)))
    except UsageError:
        tree.keep(mount, last.warning or f"it has no copy here yet. Run `citewell source refresh {mount.name}`.")
        return
    tree.skipped += (Skipped(f"{mount.name}/{path}", reason) for path, reason in last.skipped)
    tree.left_out.update(dict(last.left_out))
    if last.warning:
        tree.warnings.append(Warned(mount.name, last.warning))
