//! What a rule made of one run.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ruling {
    /// This is `None` where the check could not be made, which is neither a pass nor a fail.
    pub passed: Option<bool>,
    /// A few words on why, such as the last that a script printed. It may be empty.
    pub evidence: String,
}

impl Ruling {
    pub fn plain(passed: bool) -> Self {
        Self { passed: Some(passed), evidence: String::new() }
    }

    pub fn undecided(why: impl ToString) -> Self {
        Self { passed: None, evidence: why.to_string() }
    }
}
