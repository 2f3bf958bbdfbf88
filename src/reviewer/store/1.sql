CREATE TABLE session (
    id TEXT NOT NULL,
    commitment TEXT NOT NULL,
    min_flaws INTEGER NOT NULL CHECK (min_flaws >= 2),
    asks_guess INTEGER NOT NULL,
    brief TEXT NOT NULL,
    phase TEXT NOT NULL CHECK (phase IN ('verdicts', 'checklist', 'unblinded')),
    packet_for TEXT
) STRICT;

CREATE TABLE file (
    bundle INTEGER NOT NULL,
    path TEXT NOT NULL,
    media_type TEXT,
    size INTEGER,
    text TEXT
) STRICT;
CREATE INDEX file_of_bundle ON file (bundle);

CREATE TABLE pair (
    id TEXT PRIMARY KEY,
    task INTEGER NOT NULL,
    first INTEGER NOT NULL,
    second INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE assertion (
    task INTEGER NOT NULL,
    id INTEGER NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (task, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE reviewer (
    name TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL CHECK (role IN ('reviewer', 'tie_breaker')),
    at_pair TEXT
) STRICT;

CREATE TABLE assignment (
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    position INTEGER NOT NULL,
    left_bundle INTEGER NOT NULL,
    PRIMARY KEY (reviewer, pair)
) STRICT, WITHOUT ROWID;

CREATE TABLE draft (
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    saves INTEGER NOT NULL,
    seconds REAL NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (reviewer, pair)
) STRICT;

CREATE TABLE revision (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    parent TEXT,
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    pass TEXT NOT NULL CHECK (pass IN ('verdicts', 'checklist')),
    standing TEXT NOT NULL CHECK (standing IN ('current', 'superseded', 'late', 'diverged')),
    outcome TEXT NOT NULL CHECK (outcome IN ('left', 'right', 'tie', 'skip', 'marking', 'marked')),
    comment TEXT NOT NULL,
    left_unacceptable INTEGER NOT NULL,
    right_unacceptable INTEGER NOT NULL,
    guess TEXT CHECK (guess IN ('left', 'right', 'unsure')),
    marks TEXT
) STRICT;
CREATE UNIQUE INDEX current_revision ON revision (reviewer, pass, pair) WHERE standing = 'current';

CREATE TABLE flaw (
    revision INTEGER NOT NULL,
    position INTEGER NOT NULL,
    against TEXT NOT NULL CHECK (against IN ('left', 'right', 'both')),
    quoted TEXT NOT NULL CHECK (quoted IN ('left', 'right', 'task')),
    path TEXT NOT NULL,
    start INTEGER NOT NULL CHECK (start >= 0),
    quote TEXT NOT NULL CHECK (trim(quote, char(9, 10, 13, 32)) <> ''),
    note TEXT NOT NULL CHECK (length(CAST(replace(note, ' ', '') AS BLOB)) >= 8),
    serious INTEGER NOT NULL,
    PRIMARY KEY (revision, position)
) STRICT, WITHOUT ROWID;

CREATE TRIGGER verdict_needs_flaws BEFORE INSERT ON revision
WHEN NEW.outcome IN ('left', 'right', 'tie') AND (SELECT min_flaws FROM session) > (
    SELECT count(*) FROM flaw
    WHERE flaw.revision = NEW.number AND NOT EXISTS (
        SELECT 1 FROM flaw AS earlier
        WHERE earlier.revision = flaw.revision AND earlier.position < flaw.position
            AND (earlier.against = flaw.against OR 'both' IN (earlier.against, flaw.against))
            AND (earlier.note = flaw.note
                OR (earlier.quoted, earlier.path, earlier.start, earlier.quote)
                    = (flaw.quoted, flaw.path, flaw.start, flaw.quote))))
BEGIN SELECT RAISE(ABORT, 'a verdict needs its cited flaws'); END;

CREATE TRIGGER revision_is_frozen BEFORE UPDATE OF number, id, parent, reviewer, pair, pass,
    outcome, comment, left_unacceptable, right_unacceptable, marks ON revision
BEGIN SELECT RAISE(ABORT, 'a changed verdict is a new revision'); END;

CREATE TRIGGER revision_is_kept BEFORE DELETE ON revision
BEGIN SELECT RAISE(ABORT, 'revisions are kept'); END;

CREATE TRIGGER flaw_is_frozen BEFORE UPDATE ON flaw
BEGIN SELECT RAISE(ABORT, 'a verdict keeps its flaws'); END;

CREATE TRIGGER flaw_is_kept BEFORE DELETE ON flaw
BEGIN SELECT RAISE(ABORT, 'a verdict keeps its flaws'); END;
