"""The result store. A new store takes every step, too.

The statements may call ``checksum(key, notes, versions, payload)``.
"""

_CHECKSUM = """checksum(
    CAST(key AS BLOB), CAST({notes} AS BLOB), CAST(versions AS BLOB), CAST(payload AS BLOB)
)"""
_WITH_CAVEAT = """json_insert(notes, '$[#]',
    'Some results were stored by an earlier release, which did not record its libraries'' '
    || 'versions. Clear the stored results to fit them again.'
)"""

# The statements that lead to each version from the one before.
STEPS = {
    1: [
        """CREATE TABLE results (
            id INTEGER PRIMARY KEY,
            key TEXT NOT NULL,      -- of a unit (its scores) or of a trial (its metrics)
            reader TEXT NOT NULL,   -- the visitor who may see it; empty for everyone
            maker TEXT NOT NULL,    -- the visitor who computed it, and may clear it
            data TEXT NOT NULL,     -- the upload's id, or else the data set's fingerprint
            notes TEXT NOT NULL,    -- a JSON list of sentences
            payload BLOB NOT NULL,  -- zlib of little-endian floats, rows x labels; or a JSON object
            UNIQUE (key, reader)
        )""",
        """CREATE TABLE runs (
            visitor TEXT NOT NULL,  -- runs that were asked for and have not ended
            key TEXT NOT NULL,
            PRIMARY KEY (visitor, key)
        )""",
    ],
    2: [
        # The libraries that made the result. An empty text suits any.
        "ALTER TABLE results ADD COLUMN versions TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE results ADD COLUMN checksum BLOB",
        f"UPDATE results SET checksum = {_CHECKSUM.format(notes='notes')}",
        """CREATE TABLE timings (
            method TEXT NOT NULL,
            size TEXT NOT NULL,      -- a JSON list: the four sizes of Cost, then the effort
            seconds REAL NOT NULL,   -- what the latest such fit took
            UNIQUE (method, size)
        )""",
    ],
    3: [
        # A result without versions says so in its own notes. A damaged one stays as it is.
        f"""UPDATE results
        SET notes = {_WITH_CAVEAT}, checksum = {_CHECKSUM.format(notes=_WITH_CAVEAT)}
        WHERE versions = '' AND json_valid(notes)
        AND checksum = {_CHECKSUM.format(notes="notes")}""",
    ],
}
VERSION = max(STEPS)
