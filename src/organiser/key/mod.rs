//! The sealed half: `key.db`, which holds everything that ties a side to an arm.

mod finder;
mod follow_up;
mod index;
mod judges;
mod log;
mod since;
mod suspects;
mod writer;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
pub use follow_up::{Checklist, Marker};
pub use index::{CaseRef, Index, PairRef, RunRef};
use itertools::Itertools;
pub use judges::{Judge, JudgeAnswer};
pub use log::Event;
use sha2::{Digest, Sha256};
pub use since::Since;
pub use suspects::{DecidedBy, Decision, Suspects};
pub use writer::Writer;

use crate::base::db::{self, Code, Database, Format, stored_as_text};
use crate::base::document::Document;
use crate::organiser::grading::Kind;
use crate::organiser::study::{
    Arm, ByArm, CaseFacts, CaseNumber, Cost, Cuts, LeftOut, RunFacts, RunNumber, Warning, Withheld,
};
use crate::reviewer::{Assignment, Bundle, PairId, Setup};

const FORMAT: Format = Format {
    name: "key",
    application_id: i32::from_be_bytes(*b"bpKY"),
    migrations: &[include_str!("1.sql"), include_str!("2.sql")],
};

stored_as_text!(Arm, Kind, Marker);

#[derive(Debug, Clone, Default)]
pub struct Study {
    pub arms: ByArm<String>,
    pub skills: Vec<String>,
    pub aliases: Vec<String>,
    pub hidden: Vec<String>,
    pub sources: Vec<String>,
    /// The first of the cases files. A key of format 1 knows no other.
    pub cases_file: Option<PathBuf>,
    pub cases_files: Vec<PathBuf>,
    /// The folders of runs, in which each case may have a file of its own.
    pub workspaces: Vec<PathBuf>,
    /// Said wherever the results are shown, such as that the data is an example.
    pub notice: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Case {
    pub facts: CaseFacts,
    /// `None` where the case has no pair.
    pub task: Option<Bundle>,
    runs: Vec<RunNumber>,
}

#[derive(Debug, Clone)]
pub struct Run {
    pub case: CaseNumber,
    pub facts: RunFacts,
    /// Of the text shown.
    pub characters: usize,
    pub withheld: Vec<Withheld>,
    /// Its files in `review.db`, where it is in a pair.
    pub bundle: Option<Bundle>,
    pub left_out: Option<LeftOut>,
}

#[derive(Debug, Clone)]
pub struct Pair {
    pub id: PairId,
    pub case: CaseNumber,
    pub runs: ByArm<RunNumber>,
    pub bundles: ByArm<Bundle>,
}

impl Pair {
    pub fn assignment(&self, left: Arm) -> Assignment {
        Assignment { pair: self.id.clone(), left: self.bundles[left] }
    }

    pub fn arm_of(&self, bundle: Bundle) -> Arm {
        if bundle == self.bundles.treatment { Arm::Treatment } else { Arm::Baseline }
    }
}

/// What scrubbing did to a file that reviewers saw.
#[derive(Debug, Clone)]
pub struct Changes {
    pub path: String,
    pub original_path: String,
    pub cuts: Cuts,
}

pub struct Key {
    db: Database,
}

impl Key {
    pub fn open(path: &Path, setup: &Setup) -> Result<(Self, Index)> {
        ensure!(
            path.exists(),
            "{} is missing. It is the only record of the arms: put it back from where it was kept",
            path.display()
        );
        let key = Self { db: FORMAT.open(path)? };
        let index = key.index(setup);
        Ok((key, index.with_context(|| format!("cannot use {}", path.display()))?))
    }

    fn index(&self, setup: &Setup) -> Result<Index> {
        const ALTERED: &str = "it has been altered; put back the key that `new` wrote";
        let sql = "SELECT session, salt, treatment, baseline, skills, aliases, sources,
                          cases_file, notice, hidden, cases_files, workspaces FROM study";
        let mut studies = self.db.rows(sql, [], |row| {
            let study = Study {
                arms: ByArm { treatment: row.get(2)?, baseline: row.get(3)? },
                skills: db::json(row, 4)?,
                aliases: db::json(row, 5)?,
                sources: db::json(row, 6)?,
                cases_file: row.get::<_, Option<String>>(7)?.map(PathBuf::from),
                notice: row.get(8)?,
                hidden: db::json(row, 9)?,
                cases_files: db::json(row, 10)?,
                workspaces: db::json(row, 11)?,
            };
            Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?, study))
        })?;
        let (session, salt, study) = studies.pop().context(ALTERED)?;
        ensure!(
            session == setup.id,
            "it is the key of another session; put back this session's own key"
        );
        let (mut cases, runs) = (self.cases()?, self.runs()?);
        for (number, run) in runs.iter().enumerate() {
            cases.get_mut(run.case.0).context(ALTERED)?.runs.push(RunNumber(number));
        }
        let sql = "SELECT id, treatment_run, baseline_run FROM pair ORDER BY rowid";
        let pairs = self.db.rows(sql, [], |row| {
            let numbers = ByArm::<usize> { treatment: row.get(1)?, baseline: row.get(2)? };
            let bundle = |arm| runs.get(numbers[arm]).filter(|run| run.facts.arm == arm)?.bundle;
            Ok(Pair {
                id: row.get(0)?,
                bundles: ByArm::try_from_fn(|arm| bundle(arm).context(ALTERED))?,
                case: runs[numbers.treatment].case,
                runs: numbers.map(RunNumber),
            })
        })?;
        ensure!(commitment(&salt, &study.arms, &pairs) == setup.commitment, ALTERED);
        let mut index = Index { study, cases, runs, pairs };
        index.drop_pairs_left_out();
        Ok(index)
    }

    fn cases(&self) -> Result<Vec<Case>> {
        let sql = "SELECT id, source_id, prompt, skill, assertions, task_bundle
                   FROM eval_case ORDER BY number";
        self.db.rows(sql, [], |row| {
            Ok(Case {
                facts: CaseFacts {
                    id: row.get(0)?,
                    source_id: row.get(1)?,
                    prompt: row.get(2)?,
                    skill: row.get(3)?,
                    assertions: db::json(row, 4)?,
                },
                task: row.get::<_, Option<_>>(5)?.map(Bundle),
                runs: Vec::new(),
            })
        })
    }

    fn runs(&self) -> Result<Vec<Run>> {
        let sql = "SELECT eval_case, arm, label, origin, grades, score, tokens, seconds, usd,
                          characters, withheld, bundle, left_out FROM run ORDER BY number";
        self.db.rows(sql, [], |row| {
            Ok(Run {
                case: CaseNumber(row.get(0)?),
                facts: RunFacts {
                    arm: row.get(1)?,
                    label: row.get(2)?,
                    origin: row.get(3)?,
                    grades: db::json(row, 4)?,
                    score: row.get(5)?,
                    cost: Cost { tokens: row.get(6)?, seconds: row.get(7)?, usd: row.get(8)? },
                },
                characters: row.get(9)?,
                withheld: db::json(row, 10)?,
                bundle: row.get::<_, Option<_>>(11)?.map(Bundle),
                left_out: row.get::<_, Option<Code<_>>>(12)?.map(|code| code.0),
            })
        })
    }

    pub fn changes(&self) -> Result<HashMap<Bundle, Vec<Changes>>> {
        let sql = "SELECT bundle, path, original_path, cuts FROM scrubbed_file";
        let rows = self.db.rows(sql, [], |row| {
            let changes = Changes {
                path: row.get(1)?,
                original_path: row.get(2)?,
                cuts: Cuts(db::json(row, 3)?),
            };
            Ok((Bundle(row.get(0)?), changes))
        })?;
        Ok(rows.into_iter().into_group_map())
    }

    /// The original files of a run that is in no pair.
    pub fn unpaired_files(&self, run: RunNumber) -> Result<Vec<Document>> {
        let sql = "SELECT path, media_type, size, text, gaps, copy FROM unpaired_file
                   WHERE run = ? ORDER BY rowid";
        self.db.rows(sql, [run.0], Document::from_row)
    }

    pub fn warnings(&self) -> Result<Vec<Warning>> {
        self.db.rows("SELECT code, message, details FROM warning", [], |row| {
            Ok(Warning { code: row.get(0)?, message: row.get(1)?, details: db::json(row, 2)? })
        })
    }

    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.db.atomically(work)
    }
}

/// Few assignments are possible, so without the salt the hash would give this one away.
fn commitment(salt: &str, arms: &ByArm<String>, pairs: &[Pair]) -> String {
    let mut hash = Sha256::new();
    hash.update(format!("{salt}\n{}\n{}\n", arms.treatment, arms.baseline));
    for Pair { id, case, bundles, .. } in pairs {
        hash.update(format!("{id} {} {} {}\n", case.0, bundles.treatment.0, bundles.baseline.0));
    }
    hex::encode(hash.finalize())
}
