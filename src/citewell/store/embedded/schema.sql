-- One row. `stamp` changes whenever what readers see does; `seal` is the manifest of the derived files.
CREATE TABLE state (
    stamp INTEGER NOT NULL, first_version INTEGER NOT NULL, next_key INTEGER NOT NULL, encoder TEXT, seal TEXT
);

-- `keys` is every passage of the version, as runs; `dropped` how many passages it took out.
CREATE TABLE versions (
    number INTEGER PRIMARY KEY, created TEXT NOT NULL, partial INTEGER NOT NULL, access_changed INTEGER NOT NULL,
    passages INTEGER NOT NULL, dropped INTEGER NOT NULL, rules TEXT NOT NULL, keys TEXT NOT NULL
);
CREATE TABLE changes (
    version INTEGER, kind TEXT, source TEXT, PRIMARY KEY (version, kind, source)
) WITHOUT ROWID;

CREATE TABLE files (
    source TEXT PRIMARY KEY, signature TEXT NOT NULL, settled INTEGER NOT NULL, digest TEXT NOT NULL,
    reader INTEGER NOT NULL, ocr INTEGER NOT NULL, content TEXT, problem TEXT, warnings TEXT
) WITHOUT ROWID;
CREATE INDEX files_with_problems ON files (source) WHERE problem IS NOT NULL;

-- One content of one source, in the versions from `added` up to `removed`. It owns the keys from `first` up to `stop`,
-- and no key is ever used again.
CREATE TABLE revisions (
    first INTEGER PRIMARY KEY, stop INTEGER NOT NULL, source TEXT NOT NULL, target TEXT, digest TEXT NOT NULL,
    added INTEGER NOT NULL, removed INTEGER, complete INTEGER NOT NULL
);
CREATE INDEX revisions_by_source ON revisions (source);
CREATE INDEX revisions_by_digest ON revisions (digest);
CREATE INDEX revisions_by_added ON revisions (added);
CREATE INDEX revisions_by_removed ON revisions (removed) WHERE removed IS NOT NULL;

-- compression.py says how `text` here, `text` and `terms` in `passages`, and `rows` in `vectors` may be compressed.
CREATE TABLE documents (
    first INTEGER PRIMARY KEY, stop INTEGER NOT NULL, revision INTEGER NOT NULL,
    offset INTEGER NOT NULL, size INTEGER NOT NULL, record TEXT, access TEXT, date TEXT, text TEXT NOT NULL
);
CREATE INDEX documents_by_record ON documents (record) WHERE record IS NOT NULL;
CREATE INDEX documents_with_access ON documents (first, stop, access) WHERE access IS NOT NULL;

CREATE TABLE passages (
    key INTEGER PRIMARY KEY, revision INTEGER NOT NULL, vector INTEGER NOT NULL, id TEXT NOT NULL,
    document INTEGER NOT NULL, number INTEGER NOT NULL, record TEXT, title TEXT NOT NULL, section TEXT NOT NULL,
    page INTEGER, start INTEGER NOT NULL, lead INTEGER NOT NULL, names TEXT, links TEXT, text TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX passages_by_id ON passages (id);
CREATE INDEX passages_by_vector ON passages (vector);

CREATE TABLE names (name TEXT, key INTEGER, revision INTEGER NOT NULL, PRIMARY KEY (name, key)) WITHOUT ROWID;

-- A text that has no row here yet has one in `pending`, which the first writer makes.
CREATE TABLE vectors (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, rows BLOB NOT NULL);
