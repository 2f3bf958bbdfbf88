use anyhow::Result;

use super::out_file::OutFile;
use crate::organiser::report::Feedback;
use crate::organiser::results::Results;
use crate::reviewer::commands::AnySession;
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    session: AnySession,
    /// JSON is skill-creator's feedback.json [default: by the ending of --out, else markdown]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    out: OutFile,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    Json,
}

pub fn run(args: Args) -> Result<()> {
    let feedback = Feedback::new(&Results::load(args.session.find()?)?)?;
    let text = match args.format.or(args.out.format()).unwrap_or(Format::Markdown) {
        Format::Markdown => feedback.markdown(),
        Format::Json => {
            // The file's format has no field for it.
            if let Some(notice) = &feedback.notice {
                console::note(notice);
            }
            serde_json::to_string(&feedback.json())?
        }
    };
    args.out.write(&(text + "\n"))
}
