//! The names of promptfoo's arms. An arm is a prompt with a provider.

use itertools::Itertools;

use crate::organiser::sources::listing::Listing;

/// A column of promptfoo's own table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setting {
    /// The prompt's label. Unless the user gave one, it is or holds the prompt's own text.
    pub label: String,
    /// The prompt before its variables are filled in, where the results have it.
    pub template: Option<String>,
    pub provider: String,
}

impl Setting {
    /// The label or the file that the user gave the prompt, and never its text.
    fn prompt_name(&self) -> Option<&str> {
        let is_path = |piece: &&str| {
            let extension = piece.rsplit_once('.').map_or("", |(_, extension)| extension);
            ["txt", "md", "json", "jsonl", "yaml", "yml", "j2", "csv"].contains(&extension)
        };
        let is_text = |text: &str| {
            text.contains(['\n', '{']) || text.len() > 80 || self.template.as_deref() == Some(text)
        };
        if self.template.as_ref() == Some(&self.label) {
            return None;
        }
        // A prompt from a file is labelled `PATH: TEXT` or `LABEL: PATH: TEXT`.
        let mut pieces = self.label.split(": ").take(2).take_while(|piece| !is_text(piece));
        let first = pieces.clone().next()?;
        if pieces.any(|piece| is_path(&piece)) {
            return Some(first);
        }
        (!is_text(&self.label)).then_some(&self.label)
    }
}

/// Each arm is named by what differs between them.
pub fn name_arms(settings: &[Setting], listing: &mut Listing) -> Vec<String> {
    let labels = settings.iter().map(|setting| &setting.label).unique().collect_vec();
    let names = settings.iter().map(Setting::prompt_name).collect_vec();
    let prompts = settings.iter().zip(&names).map(|(setting, name)| {
        let number = labels.iter().take_while(|label| ***label != setting.label).count() + 1;
        let is_namesake = |(other, its): (&Setting, _)| other.label != setting.label && its == name;
        match name {
            Some(name) if settings.iter().zip(&names).any(is_namesake) => {
                format!("{name} #{number}")
            }
            Some(name) => (*name).to_owned(),
            None => format!("prompt {number}"),
        }
    });
    let prompts = prompts.collect_vec();
    let providers = settings.iter().map(|setting| &setting.provider);
    let name = |(index, (prompt, setting)): (usize, (&String, &Setting))| {
        let provider = &setting.provider;
        let name = if prompts.iter().all_unique() {
            prompt.clone()
        } else if providers.clone().all_unique() {
            provider.clone()
        } else if prompts.iter().zip(providers.clone()).all_unique() {
            format!("[{provider}] {prompt}")
        } else {
            format!("[{provider}] {prompt} #{}", index + 1)
        };
        for alias in [prompt, provider, &setting.label, &format!("[{provider}] {}", setting.label)]
        {
            listing.alias(&name, alias);
        }
        name
    };
    prompts.iter().zip(settings).enumerate().map(name).collect()
}
