//! A run may speak of what it was given to follow, or of lacking it, and never say "skill".
//!
//! Words for such things are too common to count alone. They count in a sentence that also says
//! that the thing is the writer's own. This only ever makes a suspect, and never a cut.

use std::ops::Range;

use super::neighbours::Neighbours;
use crate::base::check::Hit;
use crate::organiser::blinding::pattern::{has_case, has_phrase};

/// Words for something that tells a writer what to do, without the endings that change.
#[rustfmt::skip]
const DISTINCT_WORDS: &[&str] = &[
    "instruction", "guideline", "guidance", "playbook", "system prompt", "style guide", "directive",
    "anweisung", "vorgabe", "richtlinie", "leitfaden", "instructie", "richtlijn",
    "consigne", "instrucci", "directri", "pauta", "indicaciones", "instruç", "diretriz", "istruzion",
    "инструкци", "указани", "методичк", "instrukcj", "wytyczn", "talimat", "yönerge",
    "تعليمات", "إرشادات", "توجيهات", "निर्देश", "instruksi", "pedoman", "hướng dẫn",
    "house style", "house rule", "styleguide", "hausstil", "charte", "orientaç", "linee guida",
    "指令", "指引", "提示词", "指示", "ガイドライン", "手順書", "지침", "지시",
];

/// The same, where the word also has many other uses.
#[rustfmt::skip]
const COMMON_WORDS: &[&str] = &[
    "rule", "template", "checklist", "guide", "handbook", "framework", "reference", "convention",
    "manual", "rubric", "material", "methodolog", "plugin", "knowledge base", "handbuch", "unterlagen",
    "manuel", "регламент", "материал", "资料", "插件", "資料", "マニュアル", "자료", "매뉴얼",
    "regel", "vorlage", "anleitung", "règle", "modèle", "référentiel", "regla", "plantilla", "guía",
    "regra", "guia", "regol", "правил", "шаблон", "руководств", "справочник", "kural", "şablon",
    "قواعد", "قالب", "دليل", "नियम", "panduan",
    "cheat sheet", "runbook", "toolkit", "add-on", "helper", "briefing", "sjabloon", "handleiding",
    "gabarit", "grille", "modelo", "modello", "szablon", "zasad", "kılavuz", "методик", "памятк", "чек-лист",
    "规则", "规范", "模板", "指南", "手册", "ルール", "テンプレート", "ガイド", "규칙", "템플릿", "가이드",
];

/// Words that make what follows the writer's own, or something that was handed to it.
#[rustfmt::skip]
const OWNING_WORDS: &[&str] = &[
    "my", "loaded", "preloaded", "injected", "bundled", "meine", "meinen", "meiner", "meinem", "mein",
    "geladene", "geladenen", "mijn", "mes", "mon", "ma", "mis", "mi", "meus", "minhas", "meu", "minha",
    "mie", "miei", "мои", "моих", "моим", "моей", "моему", "моём", "moje", "moich", "내", "제", "मेरे",
];

/// Phrases by which a writer says what it was given, what it lacks, or where it runs.
#[rustfmt::skip]
const OWN_SITUATION: &[&str] = &[
    "i was given", "i've been given", "i have been given", "i was provided", "i was handed",
    "i was told", "i received", "i loaded", "i have loaded", "given to me", "provided to me",
    "available to me", "loaded for me", "i'm following", "i am following", "i'm working from",
    "i don't have", "i do not have", "i didn't have", "i have no", "i had no", "i wasn't", "i was not",
    "i couldn't find", "i could not find", "i can't see", "i don't see",
    "we were given", "we received", "we don't have", "we have no", "i read", "i consulted", "i follow",
    "i followed", "i work from", "i lack", "tells me", "told me", "asks me", "requires me",
    "j'ai lu", "je suis les", "ich gelesen", "ich folge", "leí", "sigo", "que li", "me foi", "sigo o",
    "ho letto", "mi è stat", "прочитал", "следую", "heb geen", "ik heb", "我读", "我遵循", "読んだ", "읽은",
    "my context", "my environment", "my prompt", "this session", "this run", "this environment",
    "mir", "habe kein", "hatte kein", "ich kein", "meinem kontext", "dieser sitzung",
    "m'a", "m'ont", "n'ai pas", "n'ai aucun", "ne dispose", "j'ai reçu", "j'ai chargé",
    "mon contexte", "mon environnement", "cette session",
    "se me", "me han", "me dieron", "que me", "no tengo", "no dispongo", "no cuento", "no encontré",
    "recibí", "he recibido", "tengo cargad", "mi contexto", "mi entorno", "esta sesión",
    "não tenho", "recebi", "me foram", "meu contexto", "esta sessão", "nesta sessão",
    "non ho", "ho ricevuto", "mi sono stat", "mio contesto", "questa sessione",
    "мне", "у меня", "я получил", "не нашёл", "не нашел", "моём контексте", "этой сессии",
    "nie mam", "otrzymałem", "bana", "मुझे", "मेरे पास", "saya tidak", "tôi không có", "tôi được",
    "لدي", "لا أملك", "لم أجد", "تلقيت", "تعليماتي", "زودت", "هذه الجلسة",
    "给我", "我的", "我收到", "我没有", "我手头", "我这边没有", "本次会话",
    "与えられ", "渡され", "私の", "手元に", "このセッション", "제공받", "전달받", "주어진", "이 세션",
];

/// "Loaded", by its stem. Rules and templates are loaded in any program, so this goes only with
/// a distinct word.
#[rustfmt::skip]
const LOADED: &[&str] = &[
    "loaded", "geladen", "chargé", "cargad", "carregad", "caricat", "загруж", "yüklen", "محمل", "تحميل",
    "加载", "載入", "読み込", "로드", "불러",
];

/// Words for something beyond what any run has.
#[rustfmt::skip]
const SPECIAL: &[&str] = &[
    "special", "specialised", "specialized", "extra", "additional", "dedicated", "house", "spezielle",
    "besondere", "zusätzliche", "speciale", "especial", "especiales", "специального", "специальных",
    "дополнительных",
];

/// No more of a sentence than this many bytes on each side is read.
const REACH: usize = 200;
const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', '\n', '。', '！', '？'];
/// A stem of this many letters is the end of a compound, and not a part of another word by chance.
const LONG_STEM: usize = 5;

pub fn words() -> impl Iterator<Item = &'static str> {
    DISTINCT_WORDS.iter().chain(COMMON_WORDS).copied()
}

/// Whether a hit of `stem` is a word for something that the writer itself had or lacked.
pub fn is_the_writers(text: &str, hit: &Hit, stem: &str) -> bool {
    let word = Neighbours::of(text, &hit.range).whole_word();
    let neighbours = Neighbours::of(text, &word);
    let is_in_code =
        neighbours.before.ends_with(['_', '.', '/']) || neighbours.after.starts_with(['_', '(']);
    if is_in_code || !hit.starts_word && stem.chars().count() < LONG_STEM {
        return false;
    }
    let sentence = sentence_round(text, &word).to_lowercase().replace('’', "'");
    let has = |phrase: &&str| has_phrase(&sentence, phrase);
    let is_loaded = || LOADED.iter().any(|stem| sentence.contains(stem));
    // "Not" denies a verb, as in "did not follow instructions".
    let is_lacked = neighbours.is_denied() && !neighbours.follows(3, &["not"]);
    neighbours.follows(3, OWNING_WORDS)
        || OWN_SITUATION.iter().any(has)
        || DISTINCT_WORDS.contains(&stem) && (is_lacked || is_loaded())
}

/// Whether such a word is given as the source of what is written, with no owner named: "per the
/// guidelines", "the attached checklist", "the template «Brief»", "no special template".
pub fn is_cited(text: &str, hit: &Hit) -> bool {
    let neighbours = Neighbours::of(text, &Neighbours::of(text, &hit.range).whole_word());
    let is_lacked = || neighbours.follows(2, SPECIAL) && neighbours.is_denied();
    (hit.starts_word || text[hit.range.clone()].chars().count() >= LONG_STEM)
        && (neighbours.is_given_as_source() || neighbours.is_before_quoted_name() || is_lacked())
}

/// The word with the one before it. `vet` renames a suspect's terms throughout the code, where
/// "rules" alone may be a key that must stay.
pub fn phrase(text: &str, hit: &Hit) -> Range<usize> {
    let word = Neighbours::of(text, &hit.range).whole_word();
    let before = Neighbours::of(text, &word).before;
    let rest = before.strip_suffix(' ').filter(|rest| rest.ends_with(has_case));
    let length = rest.map_or(0, |rest| before.len() - rest.trim_end_matches(has_case).len());
    word.start - length..word.end
}

fn sentence_round<'a>(text: &'a str, word: &Range<usize>) -> &'a str {
    let before = &text[text.ceil_char_boundary(word.start.saturating_sub(REACH))..word.start];
    let after = &text[word.end..text.floor_char_boundary(word.end + REACH)];
    let lead = before.rsplit(SENTENCE_ENDS).next().unwrap_or_default();
    let rest = after.split(SENTENCE_ENDS).next().unwrap_or_default();
    &text[word.start - lead.len()..word.end + rest.len()]
}
