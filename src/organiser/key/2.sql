-- A file of format 1 is read with these tables empty and new columns at their defaults. Its rows
-- are read as they were stored, so whatever is rewritten here must also be read in its old form.

-- Codes in place of sentences.

UPDATE run SET left_out = CASE left_out
    WHEN 'the run ended in an error' THEN 'failed'
    WHEN 'nothing to read' THEN 'nothing_to_read'
    WHEN 'no partner in the other arm' THEN 'no_partner'
    WHEN 'identical to its partner' THEN 'identical'
    WHEN 'not drawn in the sample' THEN 'not_sampled'
    ELSE left_out END
WHERE left_out IS NOT NULL;

UPDATE run SET withheld = replace(replace(withheld,
    '"reason":"the run''s account of itself"', '"reason":"account"'),
    '"reason":"a copy of the skill"', '"reason":"skill"')
WHERE withheld <> '[]';

ALTER TABLE log ADD reviewer TEXT;
ALTER TABLE log ADD remaining INTEGER;

UPDATE log SET event = 'unblind', remaining = CAST(substr(event, 15) AS INTEGER)
WHERE event GLOB 'unblind, with *';
UPDATE log SET event = 'invite', reviewer = substr(event, 8, length(event) - 19)
WHERE event GLOB 'invite * as reviewer';
UPDATE log SET event = 'invite_tie_breaker', reviewer = substr(event, 8, length(event) - 22)
WHERE event GLOB 'invite * as tie_breaker';

-- Converted files, as in review.db.
ALTER TABLE unpaired_file ADD gaps TEXT;
ALTER TABLE unpaired_file ADD copy BLOB;

-- Suspects, and what `vet` decided. A session from before they were looked for cannot be vetted.

ALTER TABLE study ADD lists_suspects INTEGER NOT NULL DEFAULT 0;

-- Only those that are unsettled. `start` and `terms` count bytes of the text in `review.db`.
CREATE TABLE suspect (
    bundle INTEGER NOT NULL,
    path TEXT NOT NULL,
    unit TEXT NOT NULL CHECK (unit IN ('sentence', 'line_of_code', 'file_name')),
    start INTEGER NOT NULL,
    text TEXT NOT NULL,
    terms TEXT NOT NULL
) STRICT;
CREATE INDEX suspect_of_bundle ON suspect (bundle);
CREATE INDEX scrubbed_file_of_bundle ON scrubbed_file (bundle);

CREATE TABLE vetting (
    at TEXT NOT NULL DEFAULT (datetime('now')),
    bundle INTEGER NOT NULL,
    path TEXT NOT NULL,
    text TEXT NOT NULL,
    decision TEXT NOT NULL CHECK (decision IN
        ('cut', 'cut_part', 'keep', 'leave_out', 'read', 'refused', 'not_found')),
    decided_by TEXT NOT NULL CHECK (decided_by IN ('screen', 'cut_all', 'model')),
    command TEXT
) STRICT;
-- An assertion that a shell command decides.

ALTER TABLE assertion ADD script TEXT;

-- A session that was made with --since has one row. All but `session` are JSON arrays.
CREATE TABLE since (
    session TEXT NOT NULL,
    findings TEXT NOT NULL,
    dismissed_notes TEXT NOT NULL,
    returning_reviewers TEXT NOT NULL,
    familiar_pairs TEXT NOT NULL
) STRICT;
-- Where assertions are written back: JSON lists of paths.

ALTER TABLE study ADD cases_files TEXT NOT NULL DEFAULT '[]';
ALTER TABLE study ADD workspaces TEXT NOT NULL DEFAULT '[]';
UPDATE study SET workspaces = sources;
