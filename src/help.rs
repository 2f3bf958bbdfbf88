//! The first page of `--help`, with the commands grouped by who uses them and when.

use clap::Command;

const GROUPS: [(&str, &[&str]); 4] = [
    ("For a reviewer", &["review", "pairs", "submit"]),
    ("For the organiser, to start a review", &["demo", "run", "new", "vet", "pack"]),
    (
        "While it is blind",
        &["status", "invite", "collect", "judge", "discuss", "checklist", "unblind"],
    ),
    ("After unblinding", &["report", "browse", "feedback", "findings", "assertions", "export"]),
];
const THE_REST: &str = "At any time";

/// clap itself has only one heading for commands.
pub fn grouped(program: Command) -> Command {
    let mut template = "{about-with-newline}\n{usage-heading} {usage}\n".to_owned();
    for (heading, names) in GROUPS {
        let commands = names.iter().filter_map(|name| program.find_subcommand(name));
        template += &section(&program, heading, commands);
    }
    let is_grouped = |name| GROUPS.iter().any(|(_, names)| names.contains(&name));
    let rest = program.get_subcommands().filter(|command| !is_grouped(command.get_name()));
    template += &section(&program, THE_REST, rest);
    template += &section(&program, "Options", []);
    program.help_template(template + "{options}{after-help}")
}

fn section<'a>(
    program: &Command,
    heading: &str,
    commands: impl IntoIterator<Item = &'a Command>,
) -> String {
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let mut text = format!("\n{header}{heading}:{header:#}\n");
    for command in commands {
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        text += &format!("  {literal}{:12}{literal:#} {about}\n", command.get_name());
    }
    text
}
