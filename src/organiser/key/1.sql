CREATE TABLE study (
    session TEXT NOT NULL,
    salt TEXT NOT NULL,
    seed TEXT NOT NULL,
    treatment TEXT NOT NULL,
    baseline TEXT NOT NULL,
    skills TEXT NOT NULL,
    aliases TEXT NOT NULL,
    hidden TEXT NOT NULL,
    sources TEXT NOT NULL,
    cases_file TEXT,
    notice TEXT
) STRICT;

CREATE TABLE eval_case (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    source_id TEXT,
    prompt TEXT NOT NULL,
    skill TEXT,
    assertions TEXT NOT NULL,
    task_bundle INTEGER
) STRICT;

CREATE TABLE run (
    number INTEGER PRIMARY KEY,
    eval_case INTEGER NOT NULL,
    arm TEXT NOT NULL CHECK (arm IN ('treatment', 'baseline')),
    label TEXT NOT NULL,
    origin TEXT NOT NULL,
    grades TEXT NOT NULL,
    score REAL,
    tokens INTEGER,
    seconds REAL,
    usd REAL,
    characters INTEGER NOT NULL,
    withheld TEXT NOT NULL,
    bundle INTEGER,
    left_out TEXT
) STRICT;

CREATE TABLE pair (
    id TEXT NOT NULL,
    treatment_run INTEGER NOT NULL,
    baseline_run INTEGER NOT NULL
) STRICT;

CREATE TABLE scrubbed_file (
    bundle INTEGER NOT NULL,
    path TEXT NOT NULL,
    original_path TEXT NOT NULL,
    cuts TEXT NOT NULL
) STRICT;

CREATE TABLE unpaired_file (
    run INTEGER NOT NULL,
    path TEXT NOT NULL,
    media_type TEXT,
    size INTEGER,
    text TEXT
) STRICT;
CREATE INDEX file_of_run ON unpaired_file (run);

CREATE TABLE warning (
    code TEXT NOT NULL,
    message TEXT NOT NULL,
    details TEXT NOT NULL
) STRICT;

CREATE TABLE log (
    at TEXT NOT NULL DEFAULT (datetime('now')),
    event TEXT NOT NULL
) STRICT;

CREATE TABLE judge (
    name TEXT NOT NULL UNIQUE,
    command TEXT,
    instructions TEXT
) STRICT;

CREATE TABLE judge_answer (
    judge TEXT NOT NULL,
    pair TEXT NOT NULL,
    shown_first TEXT NOT NULL CHECK (shown_first IN ('treatment', 'baseline', 'unknown')),
    winner TEXT CHECK (winner IN ('treatment', 'baseline', 'tie')),
    reply TEXT NOT NULL,
    PRIMARY KEY (judge, pair, shown_first)
) STRICT;

CREATE TABLE checklist (
    planted INTEGER NOT NULL,
    left_out INTEGER NOT NULL,
    items TEXT NOT NULL
) STRICT;

CREATE TABLE finding (
    first_flaw TEXT PRIMARY KEY,
    flaws TEXT NOT NULL,
    outcome TEXT
) STRICT;

CREATE TABLE assertion (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    wording TEXT NOT NULL,
    kind TEXT CHECK (kind IN ('contains', 'not-contains', 'regex', 'not-regex')),
    pattern TEXT,
    files TEXT,
    cases TEXT NOT NULL,
    replaces TEXT,
    origin TEXT
) STRICT;

CREATE TABLE assertion_mark (
    assertion INTEGER NOT NULL,
    marker TEXT NOT NULL CHECK (marker IN ('user', 'grader')),
    run INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    PRIMARY KEY (assertion, marker, run)
) STRICT;

CREATE TABLE grader_reply (
    question TEXT PRIMARY KEY,
    reply TEXT NOT NULL
) STRICT;
