//! What reading can warn of.

use std::fmt::Display;

use crate::organiser::study::Warning;

#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    BrokenSideFile,
    IgnoredArm,
    IgnoredField,
    IgnoredFile,
    IgnoredRows,
    MissingInput,
    NoTask,
    PartialResults,
    PluginProblem,
    PrintedMessages,
    PromptsDiffer,
    ReasoningInOutput,
    ScoreTurned,
    UnconvertedFile,
    UnopenedFile,
    UnshownFields,
    ValueCutShort,
}

impl Code {
    /// A detail that could tie a text to its arm stays out of the message, and is sealed in the key.
    pub fn warn(self, detail: impl Display) -> Warning {
        let open = |message: String| Warning::new(self, message);
        let sealed =
            |message: &str| Warning::new(self, message).with_details(vec![detail.to_string()]);
        match self {
            Self::IgnoredArm | Self::IgnoredField | Self::IgnoredFile | Self::IgnoredRows => {
                open(format!("Ignored {detail}."))
            }
            Self::ScoreTurned => open(format!(
                "Lower is taken to be better for {detail}, so it is turned round. \
                 If that is wrong, name it with --higher-is-better."
            )),
            Self::UnshownFields => open(format!(
                "Reviewers are not shown {detail}. If the task needs a field, \
                 add it with --context FIELD."
            )),
            Self::BrokenSideFile => sealed(
                "A file of grades, timing or metadata could not be read, so its run goes without. \
                 Mend the JSON to have it counted.",
            ),
            Self::MissingInput => sealed(
                "A case names an input file that was not found beside it. \
                 If reviewers need it, add it with --attach.",
            ),
            Self::NoTask => sealed(
                "A case has no prompt, so reviewers will not know what was asked. Give --cases \
                 a file that lists each prompt under the id that the case has in the results.",
            ),
            Self::PartialResults => sealed(
                "The eval did not finish, so these results are only a part. Run it again if \
                 you can.",
            ),
            Self::PluginProblem => sealed(
                "The eval reports a problem with a plugin, so its arm may have run without it.",
            ),
            Self::PrintedMessages => sealed(
                "An output is a list of messages as Python prints it, so it is shown whole, with \
                 any system prompt and tool calls. Save the messages as JSON, with json.dumps.",
            ),
            Self::PromptsDiffer => sealed(
                "The runs of a case were given different prompts, and reviewers see only one. \
                 Check that they belong together.",
            ),
            Self::ReasoningInOutput => sealed(
                "An output begins with \"Thinking:\", and nothing marks where the reasoning ends, \
                 so it is shown whole. Set showThinking: false in the provider's config and run \
                 the eval again.",
            ),
            Self::UnconvertedFile => sealed(
                "An output holds a file that is damaged, locked or past a limit, so reviewers see \
                 only its name and that reason.",
            ),
            Self::UnopenedFile => sealed(
                "An output holds a link to outside the results, or text in an unknown encoding, \
                 so that file is only listed. Copy it in as UTF-8 to have it reviewed.",
            ),
            Self::ValueCutShort => sealed(
                "The export cut an answer short, so reviewers would judge half of it. \
                 Export again with full values.",
            ),
        }
    }
}

pub fn unread_grades(file_name: &str) -> Warning {
    Code::IgnoredFile.warn(format!("{file_name}, from which no run takes its grades"))
}
