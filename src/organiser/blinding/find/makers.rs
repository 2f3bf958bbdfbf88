//! What models call themselves and their makers.

use crate::organiser::blinding::pattern::words;

struct Family {
    /// Words in a model's id that show it to be of this family.
    ids: &'static [&'static str],
    /// Names that mean a model or its maker and hardly anything else.
    distinct: &'static [&'static str],
    /// Names that are also a common word, or a company that is known for other things.
    ambiguous: &'static [&'static str],
}

const fn family(
    ids: &'static [&'static str],
    distinct: &'static [&'static str],
    ambiguous: &'static [&'static str],
) -> Family {
    Family { ids, distinct, ambiguous }
}

#[rustfmt::skip]
const FAMILIES: [Family; 19] = [
    family(&["claude", "anthropic", "sonnet", "opus", "haiku"], &["Claude", "Anthropic", "クロード", "클로드", "Клод", "アンソロピック", "앤트로픽"], &[]),
    family(&["gpt", "chatgpt", "openai", "codex", "o1", "o3", "o4"], &["ChatGPT", "OpenAI", "GPT"], &["Codex"]),
    family(&["gemini", "gemma", "bard", "palm", "google"], &["Gemini", "Gemma", "DeepMind", "ジェミニ", "제미나이"], &["Google", "Bard", "PaLM", "谷歌", "구글", "グーグル"]),
    family(&["llama", "codellama"], &["Meta AI"], &["Llama", "Meta"]),
    family(&["mistral", "mixtral", "codestral", "ministral", "magistral"], &["Mistral", "Mixtral"], &["Le Chat"]),
    family(&["qwen", "qwq"], &["Qwen", "Tongyi", "通义", "千问"], &["Alibaba", "阿里"]),
    family(&["deepseek"], &["DeepSeek", "深度求索"], &[]),
    family(&["grok", "xai"], &["Grok", "xAI"], &[]),
    family(&["kimi", "moonshot"], &["Kimi", "月之暗面"], &["Moonshot"]),
    family(&["glm", "chatglm"], &["ChatGLM", "Zhipu", "智谱"], &["GLM", "Tsinghua", "清华"]),
    family(&["phi"], &[], &["Phi", "Microsoft"]),
    family(&["command", "cohere", "aya"], &["Cohere"], &["Command R", "Aya"]),
    family(&["nova", "titan"], &[], &["Nova", "Titan", "Amazon"]),
    family(&["granite"], &[], &["Granite", "IBM"]),
    family(&["nemotron"], &["Nemotron"], &["NVIDIA"]),
    family(&["ernie"], &["文心一言"], &["ERNIE", "Baidu", "百度"]),
    family(&["doubao"], &["Doubao", "豆包"], &["ByteDance", "字节跳动"]),
    family(&["vicuna"], &["Vicuna", "LMSYS"], &["Large Model Systems"]),
    family(&["falcon"], &[], &["Falcon", "Technology Innovation Institute"]),
];

/// Words with which people number their own arms, as in `prompt-2`.
const NOT_A_MODEL: [&str; 14] = [
    "baseline",
    "candidate",
    "checkpoint",
    "config",
    "experiment",
    "iteration",
    "model",
    "output",
    "prompt",
    "results",
    "skill",
    "system",
    "variant",
    "version",
];

/// The names by which the model with this id may speak of itself or of its maker.
pub fn names_of(id: &str) -> Vec<String> {
    let id = id.to_lowercase();
    let stem = |word: &str| word.split(char::is_numeric).next().unwrap_or(word).to_owned();
    let is_of = |family: &&Family| {
        words(&id).any(|word| family.ids.iter().any(|known| word == *known || stem(word) == *known))
    };
    let families = FAMILIES.iter().filter(is_of);
    let names = families.flat_map(|family| family.distinct.iter().chain(family.ambiguous));
    let mut names: Vec<String> = names.map(|name| (*name).to_owned()).collect();
    // A model of a family that is not listed may still go by the first word of its id.
    let model = id.rsplit('/').next().unwrap_or(&id);
    if names.is_empty() && model.contains(char::is_numeric) {
        let first = words(model).next().map(stem);
        names.extend(first.filter(|word| word.len() > 3 && !NOT_A_MODEL.contains(&word.as_str())));
    }
    names
}

/// The names of every family, for a study that does not say which models it compares.
pub fn distinct_names() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().flat_map(|family| family.distinct).copied()
}
