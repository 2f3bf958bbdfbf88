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
