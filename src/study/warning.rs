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
    /// `code` is a variant of the enum of warnings that the caller's module can give.
    pub fn new(code: impl Into<&'static str>, message: impl Into<String>) -> Self {
        Self {
            code: code.into().to_owned(),
            message: message.into(),
            details: Vec::new(),
        }
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }
}
