//! The few words on either side of a hit. They only ever make a hit count, and never cut it.

use std::ops::Range;

use crate::organiser::blinding::pattern::{QUOTES, has_case, has_phrase, words};

/// How many bytes on each side are looked at.
const REACH: usize = 60;
const CLAUSE_ENDS: [char; 10] = ['.', ',', ';', '!', '?', '\n', '。', '、', '，', '|'];

#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "no", "not", "without", "ohne", "kein", "keine", "keinen", "sans", "aucun", "aucune", "sin",
    "ninguna", "sem", "nenhuma", "senza", "nessuna", "zonder", "geen", "без", "bez", "tanpa",
];
const DENIALS_BEFORE: [&str; 7] = ["没有", "沒有", "未", "不使用", "无", "無", "بدون"];
const DENIALS_AFTER: [&str; 6] = ["なし", "無し", "を使わ", "は使", "없", "미사용"];

/// Words by which a text points to something that its writer was given to follow.
#[rustfmt::skip]
const POINTERS: &[&str] = &[
    "according", "applied", "attached", "consulted", "followed", "following", "installed",
    "invoked", "loaded", "per", "provided", "read", "used", "using",
    "laut", "gemäß", "geladenen", "selon", "suivant", "consignes", "según", "siguiendo", "instrucciones",
    "segundo", "seguindo", "conforme", "instruções", "secondo", "istruzioni", "согласно", "следуя",
];
const POINTERS_BEFORE: [&str; 7] = ["本", "该", "該", "此", "根据", "按照", "この"];
#[rustfmt::skip]
const POINTERS_AFTER: &[&str] = &[
    "checklist", "file", "folder", "guidance", "guidelines", "instructions", "instructs",
    "requires", "rules", "says", "template",
];

/// The same, in languages whose words take no space or change their endings.
#[rustfmt::skip]
const POINTERS_JOINED_AFTER: &[&str] = &[
    "要求", "指引", "指南", "规定", "文件", "文档", "说明", "模板",
    "指示", "手順", "規定", "ファイル", "に従", "テンプレート",
    "지침", "지시", "규칙", "파일", "에 따라",
];

/// Words that bring in a source. "Per" does so only before an article: "one alert per rule" cites nothing.
#[rustfmt::skip]
const CITING: &[&str] = &[
    "according", "laut", "gemäß", "volgens", "selon", "suivant", "après", "conformément", "según",
    "siguiendo", "conforme", "seguindo", "secondo", "seguendo", "согласно", "следуя", "згідно", "według",
    "zgodnie", "sesuai", "menurut", "theo",
];
/// Words that say of a thing that it came with the task. They may stand before it or after it.
#[rustfmt::skip]
const HANDED_OVER: &[&str] = &[
    "attached", "supplied", "provided", "bundled", "prescribed", "accompanying", "beigefügte",
    "beigefügten", "mitgelieferte", "mitgelieferten", "vorgegebene", "vorgegebenen", "bijgevoegde",
    "fourni", "fournie", "fournis", "fournies", "jointe", "adjunta", "adjunto", "proporcionada",
    "proporcionadas", "fornecido", "fornecida", "fornecidas", "anexo", "allegata", "allegato", "fornite",
    "приложенной", "приложенному", "выданной", "выданному", "załączonym", "ekteki", "terlampir",
];
/// With an article before a noun, these make it what the writer obeys: "the rubric wants".
#[rustfmt::skip]
const DEMANDING: &[&str] = &[
    "says", "say", "wants", "want", "asks", "ask", "requires", "require", "insists", "forbids", "forbid",
    "prescribes", "verlangt", "verlangen", "fordert", "vraagt", "exige", "exigent", "demande", "demandent",
    "impose", "exigen", "pide", "piden", "pede", "pedem", "exigem", "richiede", "richiedono",
];
const ARTICLES: &[&str] = &[
    "the", "der", "die", "das", "de", "het", "le", "la", "les", "el", "las", "los", "o", "a", "as",
    "il",
];
/// Words that cite or hand over, in languages whose words take no space or change their endings.
#[rustfmt::skip]
const CITING_BEFORE: &[&str] = &[
    "根据", "根據", "依据", "依照", "按照", "参照", "遵循", "随附", "附带", "内置", "所给", "添付の", "付属の", "所定の",
    "첨부된", "제공된", "وفق", "حسب", "بموجب",
];
#[rustfmt::skip]
const CITING_AFTER: &[&str] = &[
    "に従", "に沿", "に基づ", "によると", "によれば", "에 따라", "에 따르", "에 맞춰", "के अनुसार", "المرفق",
    "uyarınca", "gereği",
];
/// What a way of working, or a part of one, is called. These are stems.
#[rustfmt::skip]
const METHODS: &[&str] = &[
    "method", "approach", "principle", "rule", "framework", "structure", "technique", "checklist",
    "rubric", "template", "step", "regel", "prinzip", "schritt", "méthode", "règle", "étape", "método",
    "metod", "regla", "regra", "regola", "paso", "passo", "метод", "правил", "принцип", "шаг",
    "法", "原则", "原則", "规则", "ルール", "方式", "원칙", "규칙", "방식", "단계",
];

/// Words beside which a name is the name of a run.
#[rustfmt::skip]
const RUN_WORDS: &[&str] = &[
    "agent", "answer", "arm", "attempt", "condition", "config", "configuration", "eval", "mode",
    "output", "prompt", "response", "run", "variant", "version",
    "antwort", "durchlauf", "lauf", "variante", "exécution", "réponse", "ejecución", "respuesta",
    "versión", "execução", "resposta",
];
const RUN_WORDS_AFTER: [&str; 10] =
    ["実行", "回答", "出力", "版", "运行", "输出", "실행", "응답", "버전", "답변"];

/// Words after which a model gives its own name or its maker's.
#[rustfmt::skip]
const SELF_NAMING: &[&str] = &[
    "am", "as", "bin", "by", "m", "par", "por", "sono", "sou", "soy", "suis", "von", "я", "компанией",
];
const SELF_NAMING_BEFORE: [&str; 6] = ["我是", "由", "私は", "저는", "나는", "name is"];

pub struct Neighbours<'a> {
    text: &'a str,
    range: Range<usize>,
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Neighbours<'a> {
    pub fn of(text: &'a str, range: &Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(range.start.saturating_sub(REACH))..range.start];
        let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
        Self { text, range: range.clone(), before, after }
    }

    /// The hit with the letters that are joined to it, in a script that has spaces.
    pub fn whole_word(&self) -> Range<usize> {
        if !self.text[self.range.clone()].contains(has_case) {
            return self.range.clone();
        }
        let start = self.before.len() - self.before.trim_end_matches(has_case).len();
        let end = self.after.len() - self.after.trim_start_matches(has_case).len();
        self.range.start - start..self.range.end + end
    }

    pub fn is_denied(&self) -> bool {
        self.follows(3, DENIALS)
            || DENIALS_BEFORE
                .iter()
                .any(|denial| last_characters(self.clause_before(), 5).contains(denial))
            || DENIALS_AFTER.iter().any(|denial| self.after.trim_start().starts_with(denial))
    }

    pub fn is_pointed_to(&self) -> bool {
        self.follows(3, POINTERS)
            || POINTERS_BEFORE.iter().any(|pointer| self.before.ends_with(pointer))
            || self.precedes(POINTERS_AFTER)
            || self.is_joined_to(POINTERS_JOINED_AFTER)
    }

    /// As in "per the glossary", "the Ladder method", "Ladder, step 2" and «Ladder».
    pub fn is_cited(&self) -> bool {
        let is_method = |word: &str| METHODS.iter().any(|it| word.to_lowercase().starts_with(it));
        let next = self.after.split(['.', '\n']).next().and_then(|rest| words(rest).next());
        let beside = [words(self.clause_before()).next_back(), next];
        let is_quoted = |&(open, close): &(char, char)| {
            self.before.trim_end().ends_with(open) && self.after.trim_start().starts_with(close)
        };
        self.is_given_as_source()
            || self.follows(3, CITING)
            || self.follows(1, &["per"])
            || self.precedes(POINTERS_AFTER)
            || beside.into_iter().flatten().any(is_method)
            || QUOTES.iter().any(is_quoted)
    }

    /// As in "per the rules" and "the attached rules", but not "per the bank's rules".
    pub fn is_given_as_source(&self) -> bool {
        let is_particle = |word: &&str| word.chars().count() <= 3 && !CITING.contains(word);
        let clause = self.clause_before().to_lowercase();
        let leading = words(&clause).rev().take(3).find(|word| !is_particle(word));
        let is_named = words(self.clause_before())
            .next_back()
            .is_some_and(|word| word.len() > 1 && word.chars().all(char::is_uppercase));
        !is_named && leading.is_some_and(|word| CITING.contains(&word))
            || clause.trim_end_matches([' ', '*', '_']).ends_with("per the")
            || self.follows(1, ARTICLES) && self.precedes(DEMANDING)
            || self.follows(2, HANDED_OVER) && !self.follows(1, &["as", "by", "for", "in", "to"])
            || self.precedes(HANDED_OVER)
            || CITING_BEFORE.iter().any(|it| last_characters(&clause, 6).contains(it))
            || self.is_joined_to(CITING_AFTER)
    }

    /// As in "the template «Brief»". In straight quotes it may be a value in a program.
    pub fn is_before_quoted_name(&self) -> bool {
        let after = self.after.trim_start_matches([' ', '\u{a0}']);
        QUOTES.iter().any(|&(open, _)| !open.is_ascii() && after.starts_with(open))
    }

    /// Whether the clause round the hit has one of these phrases, which are in lower case.
    pub fn clause_has<'p>(&self, mut phrases: impl Iterator<Item = &'p str>) -> bool {
        let after = self.after.split(CLAUSE_ENDS).next().unwrap_or_default();
        let clause = [self.clause_before(), &self.text[self.range.clone()], after].concat();
        let clause = clause.to_lowercase().replace('’', "'");
        phrases.any(|phrase| has_phrase(&clause, phrase))
    }

    /// As in "the baseline run", "Mode: baseline", "as the baseline" and "(baseline)".
    pub fn is_used_as_label(&self) -> bool {
        let is_mark = |sign: char| matches!(sign, ' ' | '*' | '_' | '`' | '"' | '\'');
        let (before, after) =
            (self.before.trim_end_matches(is_mark), self.after.trim_start_matches(is_mark));
        let ends_line = after.is_empty() || after.starts_with(['\n', '\r']);
        let is_bracketed =
            before.ends_with(['(', '（', '[', '【']) && after.starts_with([')', '）', ']', '】']);
        let is_qualifier =
            (before.ends_with(['—', '–', '|']) || before.ends_with(" -")) && ends_line;
        let is_role = (self.follows(2, &["as"])
            || self.follows(3, &["this"]) && self.follows(1, &["the"]))
            && (ends_line || after.starts_with(CLAUSE_ENDS) || self.precedes(&["for"]));
        let is_title = self.range.start < REACH
            && before.trim_matches(['#', ' ']).is_empty()
            && (ends_line || after.starts_with([':', '：', '—', '–']));
        is_bracketed || is_qualifier || is_role || is_title || self.is_beside_run_word()
    }

    fn is_beside_run_word(&self) -> bool {
        self.follows(1, RUN_WORDS)
            || self.precedes(RUN_WORDS)
            || self.is_joined_to(&RUN_WORDS_AFTER)
    }

    pub fn is_self_naming(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '*', '—', '-']);
        let is_example = self.follows(2, &["such"]);
        !is_example && self.follows(1, SELF_NAMING)
            || SELF_NAMING_BEFORE.iter().any(|it| before.ends_with(it))
    }

    /// As in `/recap`, but not `notes/recap`.
    pub fn is_slash_command(&self) -> bool {
        let before = self.before.strip_suffix('/');
        before
            .is_some_and(|before| before.is_empty() || before.ends_with([' ', '\n', '`', '"', '(']))
            && !self.after.starts_with('/')
    }

    /// Whether one of the last few words before the hit, in its clause, is in a list.
    pub fn follows(&self, within: usize, list: &[&str]) -> bool {
        let mut last = words(self.clause_before()).rev().take(within);
        last.any(|word| list.contains(&word.to_lowercase().as_str()))
    }

    /// Whether the next word of the clause, not counting the s of "skill's", is in a list.
    fn precedes(&self, list: &[&str]) -> bool {
        let clause = self.after.split(CLAUSE_ENDS).next().unwrap_or_default();
        let next = words(clause).find(|word| *word != "s");
        next.is_some_and(|word| list.contains(&word.to_lowercase().as_str()))
    }

    /// Whether a word of a list comes next, with at most a possessive particle between.
    fn is_joined_to(&self, list: &[&str]) -> bool {
        let after = self.after.trim_start_matches([' ', '的', 'の', '의']);
        list.iter().any(|word| after.starts_with(word))
    }

    fn clause_before(&self) -> &str {
        self.before.rsplit(CLAUSE_ENDS).next().unwrap_or_default()
    }
}

fn last_characters(text: &str, most: usize) -> &str {
    text.char_indices().rev().take(most).last().map_or("", |(start, _)| &text[start..])
}
