use serde::Serialize;

/// Something the organiser should know before the review starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Warning {
    pub code: String,
    /// The kind of problem, a count and what to do. Never which text is which arm.
    pub message: String,
    /// Which cases and runs. Sealed in the key until unblinding.
    #[serde(skip)]
    pub details: Vec<String>,
}

impl Warning {
    pub const MOST_DETAILS: usize = 100;

    /// `code` is a variant of the enum of warnings that the caller's module can give.
    pub fn new(code: impl Into<&'static str>, message: impl Into<String>) -> Self {
        Self { code: code.into().to_owned(), message: message.into(), details: Vec::new() }
    }

    /// Makes one of those that say the same, with their number.
    pub fn merge(warnings: Vec<Self>) -> Vec<Self> {
        let mut merged: Vec<(Self, usize)> = Vec::new();
        for warning in warnings {
            match merged.iter_mut().find(|(known, _)| known.message == warning.message) {
                Some((known, times)) => {
                    *times += 1;
                    known.details.extend(warning.details);
                    known.details.truncate(Self::MOST_DETAILS);
                }
                None => merged.push((warning, 1)),
            }
        }
        let counted = merged.into_iter().map(|(mut warning, times)| {
            if times > 1 {
                warning.message += &format!(" ({times} times)");
            }
            warning
        });
        counted.collect()
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }
}
