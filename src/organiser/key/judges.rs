//! Judges and their answers, which are sealed because they name arms.

use anyhow::Result;
use rusqlite::{Row, params};

use super::Key;
use crate::organiser::stats::{Answer, Vote};
use crate::organiser::study::Arm;
use crate::reviewer::PairId;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Judge {
    pub name: String,
    /// `None` where the verdicts were made elsewhere.
    pub command: Option<String>,
    pub instructions: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JudgeAnswer {
    pub pair: PairId,
    /// `None` where the order is not known.
    pub shown_first: Option<Arm>,
    pub answer: Answer<Arm>,
}

impl JudgeAnswer {
    fn from_row(row: &Row) -> Result<Self> {
        let winner = row.get_ref(2)?.as_str_or_null()?;
        let vote = winner.map(|winner| Vote::from(winner.parse().ok()));
        Ok(Self {
            pair: row.get(0)?,
            shown_first: row.get_ref(1)?.as_str()?.parse().ok(),
            answer: vote.map_or(Answer::Unreadable, Answer::Vote),
        })
    }
}

impl Key {
    pub fn judges(&self) -> Result<Vec<Judge>> {
        let sql = "SELECT name, command, instructions FROM judge ORDER BY rowid";
        let judge = |(name, command, instructions)| Judge { name, command, instructions };
        Ok(self.db.tuples(sql, [])?.into_iter().map(judge).collect())
    }

    pub fn save_answer(&self, judge: &Judge, answer: &JudgeAnswer, reply: &str) -> Result<()> {
        let winner = answer.answer.vote().map(|vote| vote.winner().map_or("tie", Into::into));
        let shown_first = answer.shown_first.map_or("unknown", Into::into);
        self.atomically(|| {
            self.db.run(
                "INSERT INTO judge (name, command, instructions) VALUES (?1, ?2, ?3)
                 ON CONFLICT DO UPDATE SET command = ?2, instructions = ?3",
                params![judge.name, judge.command, judge.instructions],
            )?;
            let sql =
                "INSERT OR REPLACE INTO judge_answer (judge, pair, shown_first, winner, reply)
                       VALUES (?, ?, ?, ?, ?)";
            self.db.run(sql, params![judge.name, answer.pair, shown_first, winner, reply])?;
            Ok(())
        })
    }

    pub fn answers(&self, judge: &str) -> Result<Vec<JudgeAnswer>> {
        let sql = "SELECT pair, shown_first, winner FROM judge_answer WHERE judge = ?";
        self.select_answers(sql, judge)
    }

    /// The unreadable answers whose reply was, word for word, that of another.
    pub fn repeated_misses(&self, judge: &str) -> Result<Vec<JudgeAnswer>> {
        let sql = "WITH miss AS (SELECT * FROM judge_answer WHERE judge = ? AND winner IS NULL)
                   SELECT pair, shown_first, winner FROM miss
                   WHERE reply IN (SELECT reply FROM miss GROUP BY reply HAVING count(*) > 1)";
        self.select_answers(sql, judge)
    }

    fn select_answers(&self, sql: &str, judge: &str) -> Result<Vec<JudgeAnswer>> {
        self.db.rows(sql, [judge], JudgeAnswer::from_row)
    }

    /// A judge's answers on one pair, each with the reply that it was read from.
    pub fn replies(&self, judge: &str, pair: &PairId) -> Result<Vec<(JudgeAnswer, String)>> {
        let sql = "SELECT pair, shown_first, winner, reply FROM judge_answer
                   WHERE judge = ? AND pair = ? ORDER BY shown_first DESC";
        self.db
            .rows(sql, params![judge, pair], |row| Ok((JudgeAnswer::from_row(row)?, row.get(3)?)))
    }

    /// What a grader said when it was last asked just this.
    pub fn grader_reply(&self, question: &str) -> Result<Option<String>> {
        let sql = "SELECT reply FROM grader_reply WHERE question = ?";
        Ok(self.db.column(sql, [question])?.pop())
    }

    pub fn save_grader_reply(&self, question: &str, reply: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO grader_reply (question, reply) VALUES (?, ?)";
        self.db.run(sql, [question, reply]).map(drop)
    }
}
