"""The PostgreSQL store's tables, which are a stored format, and its longer statements.

Where a statement takes fences, they are $1 and $2: tournaments, and the epoch at which each was acquired.
"""

from parley_server.store import SCHEMA_VERSION

SCHEMA = f"""
DO $$ BEGIN
    -- Nodes that start together take turns.
    PERFORM pg_advisory_xact_lock(hashtext('parley'));
    IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'parley' AND tablename = 'version') THEN
        RETURN;
    END IF;
    CREATE SCHEMA IF NOT EXISTS parley;
    CREATE TABLE parley.version AS SELECT {SCHEMA_VERSION} AS version;
    CREATE TABLE parley.tournaments (
        id text PRIMARY KEY, serial bigint GENERATED ALWAYS AS IDENTITY,
        listed boolean NOT NULL, finished boolean NOT NULL DEFAULT false,
        sequence bigint NOT NULL DEFAULT 0, summary bytea NOT NULL,
        epoch bigint NOT NULL DEFAULT 0, leased_until timestamptz NOT NULL DEFAULT '-infinity'
    );
    CREATE INDEX ON parley.tournaments (serial) WHERE NOT finished;
    CREATE INDEX ON parley.tournaments (serial) WHERE listed;
    CREATE TABLE parley.snapshots (tournament text PRIMARY KEY, snapshot bytea NOT NULL);
    CREATE TABLE parley.journal (
        tournament text, sequence bigint, page bytea NOT NULL, PRIMARY KEY (tournament, sequence)
    );
    -- Pages are soon deleted, so compressing them would only slow each commit.
    ALTER TABLE parley.journal ALTER page SET STORAGE EXTERNAL;
    CREATE TABLE parley.matches (
        tournament text, number bigint, position bigint NOT NULL,
        lineup text NOT NULL, ending text NOT NULL, log bytea NOT NULL,
        PRIMARY KEY (tournament, number), UNIQUE (tournament, position)
    );
    CREATE TABLE parley.documents (
        collection text, key text COLLATE "C", value bytea NOT NULL, PRIMARY KEY (collection, key)
    );
END $$
"""

VERSION = "SELECT version FROM parley.version"

# The lease keeps it out of UNOWNED while its creator finds it an owner; epoch 0 lets that owner in.
CREATE = """
WITH new AS (
    INSERT INTO parley.tournaments (id, listed, summary, leased_until) VALUES ($1, $2, $3, now() + $5)
    ON CONFLICT DO NOTHING RETURNING id
)
INSERT INTO parley.snapshots SELECT id, $4 FROM new RETURNING tournament
"""

# The transaction's number keeps epochs apart when an id is deleted and used again.
ACQUIRE = """
UPDATE parley.tournaments SET epoch = greatest(epoch + 1, txid_current()), leased_until = now() + $2
WHERE id = $1 AND (epoch = 0 OR leased_until < now()) RETURNING epoch
"""

LOAD = """
SELECT snapshot, ARRAY(SELECT page FROM parley.journal j WHERE tournament = $1 ORDER BY j.sequence), sequence
FROM parley.tournaments JOIN parley.snapshots ON tournament = id WHERE id = $1
"""

UNOWNED = "SELECT id FROM parley.tournaments WHERE NOT finished AND leased_until < now() ORDER BY serial"

STILL_OURS = """
SELECT id, sequence FROM parley.tournaments
WHERE id = ANY($1::text[]) AND (id, epoch) IN (SELECT * FROM unnest($1, $2::bigint[]))
"""

# In one order, so that a commit and a renewal can't deadlock.
_LOCK_OURS = f"ours AS ({STILL_OURS} ORDER BY id FOR UPDATE)"

RENEW = f"""
WITH {_LOCK_OURS}
UPDATE parley.tournaments SET leased_until = now() + $3 WHERE id IN (SELECT id FROM ours) RETURNING id
"""

# The new epoch fences off a renewal that is still on its way.
RELEASE = f"""
WITH {_LOCK_OURS}
UPDATE parley.tournaments SET epoch = epoch + 1, leased_until = '-infinity' WHERE id IN (SELECT id FROM ours)
"""

# A write that is repeated because its reply was lost is ours, but not fresh.
COMMIT = f"""
WITH {_LOCK_OURS}, fresh AS (
    SELECT w.* FROM unnest($1, $3::bigint[], $4::bytea[], $5::boolean[], $6::bytea[], $7::bytea[])
        AS w (id, sequence, summary, finished, snapshot, page)
    JOIN ours USING (id) WHERE w.sequence > ours.sequence
), advanced AS (
    UPDATE parley.tournaments t SET sequence = f.sequence, summary = f.summary, finished = f.finished
    FROM fresh f WHERE t.id = f.id
), replaced AS (
    UPDATE parley.snapshots s SET snapshot = f.snapshot
    FROM fresh f WHERE s.tournament = f.id AND f.snapshot IS NOT NULL
), cleared AS (
    DELETE FROM parley.journal j USING fresh f WHERE j.tournament = f.id AND f.snapshot IS NOT NULL
), extended AS (
    INSERT INTO parley.journal SELECT id, sequence, page FROM fresh WHERE snapshot IS NULL
), archived AS (
    INSERT INTO parley.matches
    SELECT * FROM unnest($8::text[], $9::bigint[], $10::bigint[], $11::text[], $12::text[], $13::bytea[])
        AS m (tournament, number, position, lineup, ending, log)
    WHERE tournament IN (SELECT id FROM fresh)
)
SELECT id FROM ours
"""

DELETE = """
WITH gone AS (
    DELETE FROM parley.tournaments WHERE id = $1 RETURNING id
), snapshots AS (
    DELETE FROM parley.snapshots USING gone WHERE tournament = id
), journal AS (
    DELETE FROM parley.journal USING gone WHERE tournament = id
), matches AS (
    DELETE FROM parley.matches USING gone WHERE tournament = id
), documents AS (
    DELETE FROM parley.documents USING gone WHERE right(collection, length(id) + 1) = '/' || id
)
SELECT id FROM gone
"""

IS_IN_USE = """
SELECT EXISTS (SELECT FROM parley.tournaments)
    OR EXISTS (SELECT FROM parley.documents WHERE collection <> 'cluster')
"""

ADD_DOCUMENT = """
INSERT INTO parley.documents AS d VALUES ($1, $2, $3)
ON CONFLICT (collection, key) DO UPDATE SET value = d.value RETURNING value
"""

PUT_DOCUMENTS = """
WITH given AS (
    SELECT * FROM unnest($1::text[], $2::text[], $3::bytea[]) AS g (collection, key, value)
), deleted AS (
    DELETE FROM parley.documents d USING given g
    WHERE d.collection = g.collection AND d.key = g.key AND g.value IS NULL
)
INSERT INTO parley.documents SELECT * FROM given WHERE value IS NOT NULL ORDER BY collection, key
ON CONFLICT (collection, key) DO UPDATE SET value = excluded.value
"""
