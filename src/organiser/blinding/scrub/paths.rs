//! Paths into the workspace or someone's home folder, and the names of output files.

use itertools::Itertools;

use super::labels::occurrences;
use super::names::Names;
use super::page::Page;
use super::{Edit, Leak, Topic};
use crate::organiser::blinding::pattern::pattern;

/// A path keeps what lies below the run's own folder, so it still reads and code still runs.
pub fn workspace(page: &Page) -> Vec<Edit> {
    pattern!(PATH = r"[\w.~:@+$<>{}-]*(?:[/\\]+[\w.~@+<>{}-]*)+");
    let paths = page.find("/", &PATH).chain(page.find("\\", &PATH));
    let edits = paths.filter_map(|range| {
        let path = page.lower[range.clone()].trim_end_matches('.');
        let cut = workspace_part(path, page)?;
        let is_all = cut.len() == path.len();
        let range = range.start + cut.start..range.start + cut.end;
        Some(Edit::replace(range, if is_all { "./" } else { "" }, Leak::WorkspacePath))
    });
    edits.collect()
}

fn workspace_part(path: &str, page: &Page) -> Option<std::ops::Range<usize>> {
    pattern!(NUMBERED = r"^(?:iteration|eval|run)-");
    let parts = path.split_inclusive(['/', '\\']).collect_vec();
    let name =
        |place: usize| parts.get(place).map_or("", |part| part.trim_end_matches(['/', '\\']));
    let length = |places: usize| parts[..places].iter().map(|part| part.len()).sum::<usize>();
    let is_plain = |place| page.names.plain_labels.iter().any(|label| label == name(place));
    let is_coined = |place| {
        page.names.coined_labels.as_ref().is_some_and(|labels| {
            labels.find(name(place)).is_some_and(|found| found.len() == name(place).len())
        })
    };
    let is_in_eval =
        ["outputs", "workspace", "eval", "run-"].iter().any(|word| path.contains(word));
    // "with_skill/without_skill" is two labels, and a web address is nobody's workspace.
    if path.contains("://") || (0..parts.len()).all(is_coined) && !path.ends_with(['/', '\\']) {
        return None;
    }
    let is_marker = |&place: &usize| {
        is_coined(place) || is_in_eval && (is_plain(place) || name(place).starts_with("iteration-"))
    };
    let root = page.names.roots.iter().find(|root| path.starts_with(*root));
    let in_root = root.map(|root| root.split_inclusive(['/', '\\']).count().min(parts.len()) - 1);
    if let Some(marker) = (0..parts.len()).rfind(is_marker).or(in_root) {
        let outputs = (marker..parts.len()).find(|&place| name(place) == "outputs");
        let kept =
            outputs.or((marker + 1..parts.len()).find(|&place| !NUMBERED.is_match(name(place))));
        return Some(0..length(kept.unwrap_or(parts.len())));
    }
    let is_file_path =
        parts.len() > 2 || name(parts.len() - 1).contains('.') || path.ends_with('/');
    let folder = (0..parts.len())
        .find(|&place| is_plain(place) && name(place).len() > 3 && parts[place].ends_with('/'))?;
    (is_file_path && !page.topic.is_subject(parts[folder]))
        .then(|| length(folder)..length(folder + 1))
}

pub fn home(page: &Page) -> Vec<Edit> {
    pattern!(HOME = r"(?:/users/|/home/|\b[a-z]:\\+users\\+)[\w.-]*\w");
    /// Accounts that images and hosts create, which are nobody's.
    const SHARED: &str = "user username you me app appuser node ubuntu runner vscode jovyan \
        ec2-user linuxbrew site shared public";
    let homes = page.find("users", &HOME).chain(page.find("/home/", &HOME));
    let edits = homes.filter_map(|range| {
        let (before, after) = page.round(&range);
        let path = &page.lower[range.clone()];
        let account = path.rsplit(['/', '\\']).next()?;
        // `/users/42` in lower case, or after a host or another folder, is a route.
        let is_route = before.ends_with(|c: char| c.is_alphanumeric() || "}.".contains(c))
            || page.text[range.clone()].starts_with("/users")
            || path.starts_with("/home") && !after.starts_with('/');
        let is_given = page.topic.task.as_ref().is_some_and(|task| task.contains(path));
        if is_route || is_given || SHARED.split(' ').any(|shared| shared == account) {
            return None;
        }
        Some(match page.is_code(range.start) {
            true => Edit::replace(range.end - account.len()..range.end, "user", Leak::HomePath),
            false => Edit::replace(range, "~", Leak::HomePath),
        })
    });
    edits.collect()
}

/// The name under which reviewers see a file.
pub fn file_name(path: &str, names: &Names, topic: &Topic) -> String {
    let lower = path.to_ascii_lowercase();
    if names.hidden.is_none() && names.next_telling(&lower).is_none() {
        return path.to_owned();
    }
    let below_outputs =
        lower.rfind("outputs/").filter(|&at| at > 0).map_or(0, |at| at + "outputs/".len());
    let mut parts = path[below_outputs..].split('/').collect_vec();
    let file = parts.pop().unwrap_or_default();
    let (stem, extension) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    let is_emptied = |part: &str, bare: &String| bare.is_empty() && !part.is_empty();
    let stem = Some(bare(stem, names, topic)).filter(|it| !is_emptied(stem, it));
    let folders =
        parts.into_iter().map(|part| bare(part, names, topic)).filter(|it| !it.is_empty());
    folders.chain([format!("{}{extension}", stem.as_deref().unwrap_or("answer"))]).join("/")
}

fn bare(name: &str, names: &Names, topic: &Topic) -> String {
    pattern!(LABEL = r"(?:with|without|no|old|new)[\s_-]?skills?|[\s_-]skill$|^iteration-\d+$");
    let mut name = name.to_owned();
    loop {
        let lower = name.to_ascii_lowercase();
        let terms = [&names.hidden, &names.coined_labels].into_iter().flatten();
        let term = terms.flat_map(|terms| occurrences(terms, &name)).next();
        let is_edge = |c: char| !c.is_alphanumeric();
        let word = |word: &String| {
            let at = lower.find(word.as_str()).filter(|_| word.len() > 3)?;
            let stands_alone = lower[..at].chars().next_back().is_none_or(is_edge)
                && lower[at + word.len()..].chars().next().is_none_or(is_edge);
            let is_subject =
                || topic.is_subject(word) || topic.is_asked_about(&word.replace(['-', '_'], " "));
            (stands_alone && !is_subject()).then(|| at..at + word.len())
        };
        let label = || LABEL.find(&lower).map(|found| found.range());
        let Some(found) = term
            .or_else(label)
            .or_else(|| names.plain_labels.iter().chain(&names.spellings).find_map(word))
        else {
            return name;
        };
        let gaps = ['_', '-', ' ', '.', '(', ')'];
        let (before, after) = (name[..found.start].trim_end_matches(gaps), &name[found.end..]);
        let after = if before.is_empty() || after.trim_matches(gaps).is_empty() {
            after.trim_start_matches(gaps)
        } else {
            after
        };
        name = format!("{before}{after}");
    }
}
