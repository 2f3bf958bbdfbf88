//! The words that are searched for in any study of a skill. None comes from one particular study.

/// What skill-creator and harnesses like it call the arm that has the skill, and the other one.
pub const TREATMENT_LABELS: [&str; 2] = ["with_skill", "new_skill"];
pub const BASELINE_LABELS: [&str; 3] = ["without_skill", "no_skill", "old_skill"];

/// What an agent calls the run without the skill, whatever its folder is called.
pub const BASELINE_WORDS: [&str; 6] =
    ["baseline", "ベースライン", "베이스라인", "基线", "基線", "línea base"];

/// What a run that knows of the experiment calls its part in it.
#[rustfmt::skip]
pub const ROLES: &[&str] = &[
    "control arm", "control condition", "control group", "control run", "treatment arm",
    "treatment condition", "treatment group", "treatment run", "eval run", "evaluation run",
    "benchmark run", "comparison run", "this eval", "this arm",
    "Kontrollgruppe", "Kontrollbedingung", "groupe témoin", "condition témoin", "grupo de control",
    "condición de control", "grupo de controle", "gruppo di controllo", "контрольный прогон",
    "controlegroep", "groupe de contrôle", "контрольная группа", "контрольной группе", "grupa kontrolna",
    "kontrol grubu", "المجموعة الضابطة", "नियंत्रण समूह", "kelompok kontrol", "nhóm đối chứng",
    "对照组", "实验组", "対照群", "対照条件", "대조군", "실험군",
];

/// The skill's own file, and the variables that hold its folder.
pub const MAIN_FILE: &str = "SKILL.md";
pub const FOLDER_VARIABLES: [&str; 2] = ["SKILL_DIR", "PLUGIN_ROOT"];

/// Where the Agent Skills format keeps a skill's further pages, and what it calls them.
pub const REFERENCES_FOLDER: &str = "references/";
pub const REFERENCES_WORDS: [&str; 2] = ["reference file", "reference files"];

/// "Skill" in common languages, without the endings that change.
pub const SKILL_WORDS: [&str; 47] = [
    "skill",
    // Western Europe.
    "habilidad",
    "destreza",
    "compétence",
    "habileté",
    "fähigkeit",
    "fertigkeit",
    "kompetenz",
    "abilità",
    "competenz",
    "competênci",
    "habilitats",
    "vaardighe",
    "färdighet",
    "ferdighet",
    "færdighed",
    // Central and Eastern Europe.
    "навык",
    "скил",
    "скіл",
    "навичк",
    "умени",
    "вмінн",
    "umiejętnoś",
    "dovednost",
    "készség",
    "abilitate",
    "abilităț",
    "δεξιότητ",
    // The Middle East and South Asia.
    "beceri",
    "yetene",
    "مهار",
    "سكيل",
    "מיומנ",
    "סקיל",
    "कौशल",
    "स्किल",
    "দক্ষতা",
    // East and South-East Asia.
    "技能",
    "スキル",
    "스킬",
    "ทักษะ",
    "สกิล",
    "kỹ năng",
    "kĩ năng",
    "keterampilan",
    "keahlian",
    "kemahiran",
];

/// With one of these before or after it, "skill" is an English word that never means an agent's.
pub const EVERYDAY_PREFIXES: [&str; 6] = ["up", "re", "de", "un", "cat", "multi"];
pub const EVERYDAY_ENDINGS: [&str; 4] = ["ed", "et", "ful", "ing"];

/// Files that any project may have, whose names therefore say nothing of a skill.
pub const COMMON_FILE_STEMS: [&str; 18] = [
    "__init__",
    "changelog",
    "config",
    "contributing",
    "example",
    "index",
    "init",
    "license",
    "main",
    "package",
    "pyproject",
    "readme",
    "requirements",
    "run",
    "setup",
    "test",
    "tsconfig",
    "utils",
];

/// Names of a workspace that say what it is, and not which skill it tests.
pub const COMMON_WORKSPACE_STEMS: [&str; 9] =
    ["benchmark", "benchmarks", "eval", "evals", "my", "skill", "skills", "test", "tests"];

/// Names of arms that are too common in prose to count wherever they stand.
pub const COMMON_LABELS: [&str; 9] =
    ["after", "before", "current", "default", "first", "latest", "original", "second", "without"];
