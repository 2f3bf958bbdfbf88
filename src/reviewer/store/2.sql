-- A file of format 1 is read with these tables empty and new columns at their defaults.
-- Packets stay in format 1 while they can, so a column added to a table that they fill is nullable.

-- The discussion is a phase, and a pass with revisions of its own. A CHECK cannot be altered, so
-- both tables are made again.

CREATE TABLE old_session AS SELECT * FROM session;
CREATE TABLE old_revision AS SELECT * FROM revision;
DROP TABLE revision;
DROP TABLE session;

CREATE TABLE session (
    id TEXT NOT NULL,
    commitment TEXT NOT NULL,
    min_flaws INTEGER NOT NULL CHECK (min_flaws >= 2),
    asks_guess INTEGER NOT NULL,
    brief TEXT NOT NULL,
    phase TEXT NOT NULL CHECK (phase IN ('verdicts', 'discussion', 'checklist', 'unblinded')),
    packet_for TEXT
) STRICT;

CREATE TABLE revision (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    parent TEXT,
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    pass TEXT NOT NULL CHECK (pass IN ('verdicts', 'discussion', 'checklist')),
    standing TEXT NOT NULL CHECK (standing IN ('current', 'superseded', 'late', 'diverged')),
    outcome TEXT NOT NULL CHECK (outcome IN ('left', 'right', 'tie', 'skip', 'marking', 'marked')),
    comment TEXT NOT NULL,
    left_unacceptable INTEGER NOT NULL,
    right_unacceptable INTEGER NOT NULL,
    guess TEXT CHECK (guess IN ('left', 'right', 'unsure')),
    marks TEXT
) STRICT;

INSERT INTO session (id, commitment, min_flaws, asks_guess, brief, phase, packet_for)
SELECT id, commitment, min_flaws, asks_guess, brief, phase, packet_for FROM old_session;

INSERT INTO revision (number, id, parent, reviewer, pair, pass, standing, outcome, comment,
    left_unacceptable, right_unacceptable, guess, marks)
SELECT number, id, parent, reviewer, pair, pass, standing, outcome,
    iif(outcome = 'skip' AND comment = 'No flaws found', 'no_flaws_found', comment),
    left_unacceptable, right_unacceptable, guess, marks
FROM old_revision;

DROP TABLE old_session;
DROP TABLE old_revision;

CREATE UNIQUE INDEX current_revision ON revision (reviewer, pass, pair) WHERE standing = 'current';
CREATE INDEX revision_of_pair ON revision (reviewer, pair, pass);

-- A flaw may cite a whole page or a whole file, which can hold more flaws than one.
ALTER TABLE flaw ADD page INTEGER CHECK (page >= 1);
ALTER TABLE flaw ADD whole_file INTEGER CHECK (whole_file = 1);

CREATE TRIGGER verdict_needs_flaws BEFORE INSERT ON revision
WHEN NEW.outcome IN ('left', 'right', 'tie') AND (SELECT min_flaws FROM session) > (
    SELECT count(*) FROM flaw
    WHERE flaw.revision = NEW.number AND NOT EXISTS (
        SELECT 1 FROM flaw AS earlier
        WHERE earlier.revision = flaw.revision AND earlier.position < flaw.position
            AND (earlier.against = flaw.against OR 'both' IN (earlier.against, flaw.against))
            AND (earlier.note = flaw.note
                OR flaw.page IS NULL AND flaw.whole_file IS NULL
                AND (earlier.quoted, earlier.path, earlier.start, earlier.quote)
                    = (flaw.quoted, flaw.path, flaw.start, flaw.quote))))
BEGIN SELECT RAISE(ABORT, 'a verdict needs its cited flaws'); END;

CREATE TRIGGER revision_is_frozen BEFORE UPDATE OF number, id, parent, reviewer, pair, pass,
    outcome, comment, left_unacceptable, right_unacceptable, marks ON revision
BEGIN SELECT RAISE(ABORT, 'a changed verdict is a new revision'); END;

CREATE TRIGGER revision_is_kept BEFORE DELETE ON revision
BEGIN SELECT RAISE(ABORT, 'revisions are kept'); END;

-- A split that is reopened for a reviewer, with the others' verdicts in that reviewer's sides.
CREATE TABLE discussion (
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    blind INTEGER NOT NULL,
    others TEXT NOT NULL,
    PRIMARY KEY (reviewer, pair)
) STRICT;

-- A revision that follows several has the first as its `parent`, and the rest here.
CREATE TABLE further_parent (
    revision INTEGER NOT NULL,
    parent TEXT NOT NULL,
    PRIMARY KEY (revision, parent)
) STRICT, WITHOUT ROWID;

-- A verdict or skip whose reviewer says that the pair gave its arm away.
CREATE TABLE leak (
    revision INTEGER PRIMARY KEY
) STRICT;

-- An assignment that was taken back. Its row stays, since it says how late work is to be read.
CREATE TABLE withdrawal (
    reviewer TEXT NOT NULL,
    pair TEXT NOT NULL,
    PRIMARY KEY (reviewer, pair)
) STRICT, WITHOUT ROWID;

-- A converted file has a list of what its text lacks, and may have a copy without metadata.
-- While its text or its counterpart's has an unsettled suspect, the copy waits and nobody gets it.
ALTER TABLE file ADD gaps TEXT;
ALTER TABLE file ADD copy BLOB;
ALTER TABLE file ADD copy_waits INTEGER;

-- A pair that has gone out in a packet, so that its text must not change. Packets have no rows.
CREATE TABLE packed (
    pair TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- A pair whose decisions came from an earlier session, and which takes no more.
CREATE TABLE carried (
    pair TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;

-- A reviewer's own notes from earlier sessions, to be used again. None is tied to a pair or a side.
CREATE TABLE earlier_note (
    reviewer TEXT NOT NULL,
    position INTEGER NOT NULL,
    note TEXT NOT NULL,
    PRIMARY KEY (reviewer, position)
) STRICT, WITHOUT ROWID;
