use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use super::call_limits::warn_if_unsafe;
use crate::organiser::judge::ModelCommand;
use crate::organiser::run::{
    self, Caps, Comparison, Design, Plan, Preview, Settings, SimulatedUser, harbor,
};
use crate::terminal::console;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with a SKILL.md
    #[arg(default_value = ".")]
    skill: PathBuf,
    /// claude:MODEL, codex:MODEL, or a shell command that reads a prompt on standard input
    #[arg(long, value_name = "CMD", required_unless_present = "harbor")]
    agent: Option<String>,
    /// The cases, in place of the skill's evals/evals.json
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,
    /// Run only this case, by its id or name (repeatable)
    #[arg(long = "case", value_name = "ID")]
    only: Vec<String>,
    /// How many runs each arm has of each case
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// How many runs go at once
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u8).range(1..=64))]
    jobs: u8,
    /// The iteration's folder, in place of SKILL-workspace/iteration-N
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Compare with an older version of the skill, and not with none
    #[arg(long, value_name = "OLD_SKILL", group = "comparison")]
    against: Option<PathBuf>,
    /// Compare with the skill less the section under this heading
    #[arg(long, value_name = "HEADING", group = "comparison")]
    without: Option<String>,
    /// Leave out each section in turn, and give each one's lift
    #[arg(long, group = "comparison")]
    sections: bool,
    /// Run only the baseline, to find the cases that are too easy
    #[arg(long, group = "comparison")]
    baseline_only: bool,
    /// Put the skill's text in the prompt, so that the agent need not find it
    #[arg(long)]
    inline: bool,
    /// The model command that grades assertions with no pattern or check, from the blind output
    #[arg(long, value_name = "CMD")]
    grader: Option<ModelCommand>,
    /// The model command that matches the agent's questions to a case's dossier
    #[arg(long, value_name = "CMD")]
    user: Option<ModelCommand>,
    /// How many messages the agent may send to the simulated user
    #[arg(long, value_name = "N", default_value_t = 6, requires = "user", value_parser = value_parser!(u32).range(1..))]
    max_turns: u32,
    /// Start no run once the agent has spent this many dollars in the iteration
    #[arg(long, value_name = "N", value_parser = dollars)]
    max_usd: Option<f64>,
    /// Start no run once the agent has spent this many tokens in the iteration
    #[arg(long, value_name = "N")]
    max_tokens: Option<u64>,
    /// How long one turn of the agent, one check or one call of a model may take
    #[arg(long, value_name = "SECONDS", default_value_t = 900, value_parser = value_parser!(u64).range(1..))]
    timeout: u64,
    /// Show the runs, their commands and the checks, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
    /// Write the cases as Harbor tasks in this folder, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with_all = [
        "out", "comparison", "inline", "grader", "user", "max_usd", "max_tokens", "dry_run", "json",
    ])]
    harbor: Option<PathBuf>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount >= 0.0);
    amount.ok_or("give a number of dollars, such as 2.50")
}

impl Args {
    fn comparison(&self) -> Comparison {
        match (&self.against, &self.without) {
            (Some(old), _) => Comparison::OldSkill(old.clone()),
            (_, Some(heading)) => Comparison::WithoutSection(heading.clone()),
            _ if self.sections => Comparison::EachSection,
            _ if self.baseline_only => Comparison::BaselineOnly,
            _ => Comparison::NoSkill,
        }
    }

    fn settings(&self) -> Settings {
        let user = |command| SimulatedUser { command, max_turns: self.max_turns };
        Settings {
            agent: self.agent.clone().unwrap_or_default(),
            runs: self.runs,
            jobs: self.jobs,
            out: self.out.clone(),
            inline: self.inline,
            grader: self.grader.clone(),
            user: self.user.clone().map(user),
            caps: Caps { usd: self.max_usd, tokens: self.max_tokens },
            timeout: Duration::from_secs(self.timeout),
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let design = Design::read(&args.skill, args.cases.as_deref(), &args.only, args.comparison())?;
    if let Some(folder) = &args.harbor {
        let export = harbor::export(&design, &args.settings(), folder)?;
        warn(&export.warnings);
        return console::print(export.text);
    }
    let plan = Plan::new(design, args.settings())?;
    args.grader.iter().chain(&args.user).for_each(warn_if_unsafe);
    if args.dry_run {
        let preview = Preview::of_dry_run(&plan)?;
        warn(&preview.warnings);
        return if args.json {
            console::json(&preview.json()?)
        } else {
            console::print(preview.text())
        };
    }
    let preview = Preview::new(&plan)?;
    console::note(preview.opening());
    warn(&preview.warnings);

    let executed = run::execute(&plan, &*console::logged_progress("Running"))?;
    let summary = run::summarise(&executed);
    warn(&summary.warnings);
    if args.json {
        console::json(&summary)?;
    } else {
        console::print(summary.text())?;
    }
    executed.close()
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        console::note(console::wrapped("warning: ", warning));
    }
}
