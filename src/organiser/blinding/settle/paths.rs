//! Paths that lead through the results or through someone's home folder.
//!
//! A path keeps what lies below the run's own folder, so it still reads and code still runs.

use std::ops::Range;

use itertools::Itertools;

use crate::base::check::Hit;
use crate::organiser::blinding::find::{Finder, Kind, Terms};
use crate::organiser::blinding::pattern::{has_case, home_folder, pattern};
use crate::organiser::blinding::working_file::WorkingFile;
use crate::organiser::study::{CutKind, Edit};

/// No more than this many bytes on either side of a hit are taken for its path.
const LONGEST_PATH: usize = 400;
const SLASHES: [char; 2] = ['/', '\\'];
const NEUTRAL_ACCOUNT: &str = "user";

pub fn workspace(file: &WorkingFile, finder: &Finder) -> Vec<Edit> {
    let text = file.text();
    let mut prefixes: Vec<Range<usize>> = Vec::new();
    for hit in &file.hits().in_text {
        let term = &finder.terms[hit.name];
        let is_root = term.kind == Kind::Workspace;
        let is_own = is_root || term.can_name(finder.arm);
        let is_asked_about =
            (is_root || term.kind == Kind::SkillLabel) && finder.subject.has_term(hit.name);
        if !is_own || is_asked_about || !finder.is_use(text, hit) {
            continue;
        }
        let prefix =
            if is_root { root_prefix(text, hit) } else { run_prefix(text, hit, term.kind) };
        match (prefix, prefixes.last_mut()) {
            (Some(prefix), Some(last)) if prefix.start <= last.end => {
                *last = last.start.min(prefix.start)..last.end.max(prefix.end);
            }
            (prefix, _) => prefixes.extend(prefix),
        }
    }
    let edits = prefixes.into_iter().map(|prefix| {
        let goes_on = text[prefix.end..].starts_with(|sign| is_in_name(sign) && sign != '.')
            || text[prefix.end..]
                .strip_prefix('.')
                .is_some_and(|rest| rest.starts_with(is_in_name));
        let is_joined = text[..prefix.start].ends_with(SLASHES);
        // To a shell, and to Go, `./a` and `a` are not the same.
        let had_dot = text[prefix.clone()].starts_with("./");
        let needs_dot = !is_joined && (had_dot || !goes_on);
        Edit::replace(prefix, if needs_dot { "./" } else { "" }, CutKind::WorkspacePath)
    });
    edits.collect()
}

/// The real path of the results, and the slash after it.
fn root_prefix(text: &str, hit: &Hit) -> Option<Range<usize>> {
    let is_inside_another =
        text[..hit.range.start].ends_with(|sign: char| sign.is_ascii_alphanumeric() || sign == '.');
    let rest = &text[hit.range.end..];
    let is_another_file =
        rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let end = text.len() - rest.trim_start_matches(SLASHES).len();
    (!is_inside_another && !is_another_file).then_some(hit.range.start..end)
}

/// All of a path as far as the run's own folder, where a label is one of its folders.
fn run_prefix(text: &str, label: &Hit, kind: Kind) -> Option<Range<usize>> {
    pattern!(RUN_FOLDER = r"^[/\\]*(?:run-?\d+[/\\]+)?");
    pattern!(OF_WORKSPACE = r"(?:^|[/\\])(?:(?:iteration|eval)-[^/\\]+|[^/\\]*workspace)[/\\]");
    let Range { start: at, end } = label.range;
    let after = &text[end..text.floor_char_boundary(end + LONGEST_PATH)];
    let slash = after
        .chars()
        .next()
        .into_iter()
        .chain(text[..at].chars().next_back())
        .find(|it| SLASHES.contains(it))?;
    let is_in_path = |sign: char| is_in_name(sign) || sign == slash || sign == '/';
    let reach = text.ceil_char_boundary(at.saturating_sub(LONGEST_PATH));
    let mut start = reach + text[reach..at].trim_end_matches(is_in_path).len();
    if text[..start].ends_with('\\') && text[start..at].starts_with(['n', 't']) {
        start += 1;
    }
    let (folders, below) =
        (&text[start..at], &after[..after.len() - after.trim_start_matches(is_in_path).len()]);
    let is_folder = (folders.is_empty() || folders.ends_with(SLASHES))
        && (below.is_empty() || below.starts_with(SLASHES));
    let is_address = folders.starts_with("//") && !text[..start].ends_with("file:");
    let marker = OF_WORKSPACE.find(&folders.to_ascii_lowercase()).map(|found| found.start());
    let run_folder = RUN_FOLDER.find(below)?.end();
    let has_outputs = below[run_folder..].starts_with("outputs");
    // "with_skill/without_skill" is two labels, and "src/new/a.py" is nobody's workspace.
    let names_a_file = below.trim_end_matches('.').contains('.');
    let is_run_path = marker.is_some() || has_outputs || kind == Kind::SkillLabel && names_a_file;
    if !is_folder || is_address || !is_run_path || text[at..end].contains(char::is_whitespace) {
        return None;
    }
    let start = path_start(&text[reach..start], folders).map_or_else(
        // Where the start is in doubt, only the folders that are surely the workspace's go.
        || {
            marker.map_or(at, |marker| {
                text.len() - text[start + marker..].trim_start_matches(SLASHES).len()
            })
        },
        |earlier| start - earlier,
    );
    Some(start..end + run_folder)
}

/// How many bytes of `before` belong to a path whose plain part starts with `folders`: a drive,
/// or folders with spaces or in a script without them. `None` where that cannot be told.
fn path_start(before: &str, folders: &str) -> Option<usize> {
    pattern!(DRIVE = r"\b[A-Za-z]:$");
    pattern!(QUOTED = r#"["'`]((?:[/~]|[A-Za-z]:[/\\])[^"'`\n]*)$"#);
    pattern!(UNQUOTED = r"(?:^|[\x20\n=(])((?:[/~]|[A-Za-z]:[/\\])[^\x20\n.,;:]*\x20)$");
    let is_rooted = folders.starts_with(['/', '\\', '~', '.', '$']);
    if let Some(drive) = DRIVE.find(before) {
        return Some(drive.len());
    }
    if is_rooted && before.ends_with([')', ']', '>', '*', ':']) {
        return None;
    }
    let is_command = |path: &str| [" /", " -", "/bin/"].iter().any(|sign| path.contains(sign));
    if let Some(path) = QUOTED.captures(before).map(|found| found[1].to_owned())
        && !is_command(&path)
        && !(is_rooted && path.ends_with(' '))
    {
        return Some(path.len());
    }
    let last_words = before.trim_end_matches(' ').rsplit([' ', '\n']).next().unwrap_or_default();
    if !last_words.contains(SLASHES)
        || is_rooted && before.ends_with([' ', '"', '\'', '`', '(', '='])
    {
        return Some(0);
    }
    let path = UNQUOTED.captures(before)?;
    (folders.starts_with(char::is_uppercase) && !is_command(&path[1])).then(|| path[1].len())
}

/// Letters of a script without spaces are left out, since they may be the sentence round a path.
fn is_in_name(sign: char) -> bool {
    has_case(sign) || sign.is_ascii_digit() || "._-~@+${}%".contains(sign)
}

/// The home folders from which these files have a path to a run or to a skill.
pub fn homes_in<'a>(files: impl Iterator<Item = &'a WorkingFile>, terms: &Terms) -> Vec<String> {
    pattern!(HOME = r#"(?i)(?:/users/|/home/|\b[a-z]:[/\\]+users[/\\])[^\x20\n"'`]*$"#);
    let homes = files.flat_map(WorkingFile::all_hits).filter_map(|(text, hit)| {
        let kind = terms[hit.name].kind;
        let is_folder = text[hit.range.end..].trim_start_matches('s').starts_with(SLASHES);
        let leads_there = kind == Kind::MainFile
            || is_folder && matches!(kind, Kind::SkillLabel | Kind::SkillWord);
        if !leads_there || !text[..hit.range.start].ends_with(SLASHES) {
            return None;
        }
        let before = &text[text.ceil_char_boundary(hit.range.start.saturating_sub(LONGEST_PATH))
            ..hit.range.start];
        home_folder(HOME.find(before)?.as_str())
    });
    homes.unique().map(str::to_owned).collect()
}

/// Gives a neutral account to the known home folders, and to these others.
pub fn homes(file: &WorkingFile, others: &[String], finder: &Finder) -> Vec<Edit> {
    let text = file.text();
    let is_home =
        |hit: &&Hit| finder.terms[hit.name].kind == Kind::Home && finder.is_use(text, hit);
    let known = file.hits().in_text.iter().filter(is_home).map(|hit| hit.range.clone());
    let others = others
        .iter()
        .flat_map(|home| text.match_indices(home))
        .map(|(at, home)| at..at + home.len());
    let whole =
        others.filter(|home| !text[home.end..].starts_with(|sign| is_in_name(sign) && sign != '.'));
    let accounts = known.chain(whole).filter_map(|home| {
        let account = home.start + text[home.clone()].rfind(SLASHES)? + 1..home.end;
        (&text[account.clone()] != NEUTRAL_ACCOUNT).then_some(account)
    });
    accounts.map(|account| Edit::replace(account, NEUTRAL_ACCOUNT, CutKind::HomePath)).collect()
}
