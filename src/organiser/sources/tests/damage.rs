use proptest::prelude::*;

use super::*;
use crate::base::testing::{seeded, shared};
use crate::organiser::sources::formats;

/// Cuts the file off, overwrites a byte, or copies a stretch over another.
fn mutate(
    mut bytes: Vec<u8>,
    changes: &[(u8, prop::sample::Index, prop::sample::Index)],
) -> Vec<u8> {
    const MARKS: &[u8] = b"\"{}[],;:\n\\0-9e \xff";
    for (kind, one, other) in changes {
        let (at, from) = (one.index(bytes.len()), other.index(bytes.len()));
        match kind % 4 {
            0 => bytes.truncate(at + 1),
            1 => bytes[at] = MARKS[from % MARKS.len()],
            _ => {
                let length = (bytes.len() - at.max(from)).min(usize::from(*kind) / 8);
                bytes.copy_within(from..from + length, at);
            }
        }
    }
    bytes
}

/// Whatever is read from a damaged file, it is runs or a message that says something.
fn check_mutated(
    name: &str,
    bytes: Vec<u8>,
    changes: &[(u8, prop::sample::Index, prop::sample::Index)],
) {
    let folder = folder(&[]);
    let path = folder.path().join(name);
    fs::write(&path, mutate(bytes, changes)).unwrap();
    let known_arms = Some(crate::organiser::study::ByArm {
        treatment: "with_guide".to_owned(),
        baseline: "baseline".to_owned(),
    });
    match Study::try_read(&Request { paths: vec![path], known_arms, ..Request::default() }) {
        Ok(study) => assert!(study.cases.iter().all(|case| !case.facts.id.is_empty())),
        Err(error) => assert!(format!("{error:#}").len() > 20),
    }
}

const SAMPLES: [&str; 14] = [
    "anthropic-citations/new/c.json",
    "braintrust-fetch/new.json",
    "braintrust-web/csv/new.csv",
    "chat-output.jsonl",
    "claude-session/new/c.jsonl",
    "harbor/jobs/monday/sum-column__mmmmmmm/agent/trajectory.json",
    "inspect/archives/new.eval",
    "inspect/grader/new.json",
    "langfuse-traces/csv/traces.csv",
    "langsmith-web/new.csv",
    "opik-web/new.json",
    "plugin-eval/aggregate-result.json",
    "promptfoo-file-prompts/results.json",
    "promptfoo-forms/results.csv",
];

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_damage_to_our_own_forms_panics(changes in prop::collection::vec(any::<(u8, prop::sample::Index, prop::sample::Index)>(), 1..4)) {
        for name in ["runs.jsonl", "runs.csv", "pairs.csv"] {
            check_mutated(name, fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)).unwrap(), &changes);
        }
    }

    #[test]
    fn no_damage_to_a_tools_file_panics(
        name in prop::sample::select(&SAMPLES[..]),
        changes in prop::collection::vec(any::<(u8, prop::sample::Index, prop::sample::Index)>(), 1..4),
    ) {
        check_mutated(name.rsplit('/').next().unwrap(), fs::read(samples().join(name)).unwrap(), &changes);
    }

    #[test]
    #[ignore = "needs ../shared"]
    fn no_damage_to_a_platforms_sample_panics(changes in prop::collection::vec(any::<(u8, prop::sample::Index, prop::sample::Index)>(), 1..4)) {
        let samples = fs::read_dir(shared("platforms")).unwrap().flatten().flat_map(|platform| fs::read_dir(platform.path())).flatten();
        for path in samples.flatten().map(|sample| sample.path()).filter(|path| formats::may_hold_results(path)) {
            check_mutated(&path.file_name().unwrap().to_string_lossy(), fs::read(&path).unwrap(), &changes);
        }
    }
}
