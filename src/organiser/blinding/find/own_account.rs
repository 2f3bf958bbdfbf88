//! A run may say what it was given, read or lacks, or speak of itself as a run, with any noun or
//! none. The search finds the verb or the phrase, and its clause says whether it is the writer's.

use std::collections::HashMap;
use std::sync::LazyLock;

use itertools::Itertools;

use super::neighbours::Neighbours;
use crate::base::check::Hit;

/// Words to search for, and phrases of which their clause must have one, if any is listed. A word
/// that ends in a hyphen is a stem. Each language has, in this order: being given a thing, having
/// read or loaded it, the writer's own surroundings, and the run itself or its want of help.
#[rustfmt::skip]
const WORDINGS: &[(&str, &str)] = &[
    // English.
    ("given|handed|provided|supplied|issued|told|instructed|briefed|equipped|configured|primed|loaded|preloaded|attached",
     "i was|i wasn't|i've been|i have been|i had been|i'd been|i haven't been|i have not been|we were|we weren't|we've been|we have been|to me|for me|to us"),
    ("loaded|preloaded", "i have|i've|i had|i loaded|i don't have|i didn't have|i do not have|we loaded|for this task|nothing|this session"),
    ("i read|we read|i consulted|we consulted|i studied|i opened", "before|beforehand|at the start|at the outset|up front"),
    ("came with|shipped with|bundled with", "me|my|this task|the task|this request"),
    ("my setup|my context|my environment|my configuration|my prompt|my briefing|my toolkit|my sandbox|my workspace", ""),
    ("this run|the run that|the run without|the run with|the other run|unaided|unassisted", ""),
    // German.
    ("mitgegeben-|vorgegeben-|bereitgestellt-|übergeben-|beigelegt-|beigefügt-|geladen-|mitgeliefert-|aufgetragen|angewiesen", "mir|uns|ich"),
    ("gelesen|bekommen|erhalten", "ich vorab|ich vorher|ich zuvor|ich zu beginn|wir vorab|ich dafür"),
    ("meinem kontext|meiner umgebung|meinem setup|meiner konfiguration|meiner ausstattung", ""),
    ("diesem lauf|dieser lauf|diesem durchlauf|dieser durchlauf|vergleichslauf|kontrolllauf|ohne hilfsmittel", ""),
    // Dutch.
    ("meegekregen|meegegeven|aangereikt|geladen|meegeleverd-", "ik|mij|me|wij|ons"),
    ("gelezen", "ik vooraf|ik eerder|we vooraf"),
    ("mijn context|mijn omgeving|mijn configuratie|deze run|de run zonder|zonder hulpmiddelen", ""),
    // French.
    ("fourni-|donné-|remis-|transmis-|confié-|chargé-|imposé-", "m'a|m'ont|m'est|m'avait|m'étaient|nous a été|nous ont été|on nous a|j'ai chargé|je n'ai"),
    ("ai lu-|avons lu-|ai consulté-|ai reçu-|avons reçu-", "avant de|au préalable|au départ|en amont"),
    ("mon contexte|mon environnement|ma configuration|cette exécution|ce run|exécution sans|exécution témoin", ""),
    // Spanish.
    ("dieron|dado|proporcion-|facilit-|entreg-|cargaron|cargad-|adjunt-|pasaron|indicaron",
     "se me|me han|me fue|me fueron|que me|no me|se nos|nos han|nos fueron|tengo|tenemos"),
    ("leí|leímos|he leído|consulté|recibí|recibimos", "antes de|al empezar|al inicio|previamente"),
    ("mi contexto|mi entorno|mi configuración|esta ejecución|esta corrida|ejecución sin|ejecución que no", ""),
    // Portuguese.
    ("fornec-|passad-|passaram|deram|dado|dada|dados|dadas|entreg-|carregad-|anexad-|disponibiliz-",
     "me foi|me foram|que me|não me|nos foi|nos foram|para mim|tenho|temos"),
    ("que li|que lemos|consultei|recebi|recebemos", "antes de|no início|previamente"),
    ("meu contexto|meu ambiente|minha configuração|esta execução|nesta execução|execução sem", ""),
    // Italian.
    ("fornit-|dato|consegnat-|caricat-|assegnat-|allegat-", "mi è|mi sono|mi hanno|mi era|ci è stat|ci sono stat|ci hanno|ho caricat|non ho"),
    ("ho letto|abbiamo letto|ho consultato|ho ricevuto", "prima di|all'inizio|in precedenza"),
    ("mio contesto|mio ambiente|mia configurazione|questa esecuzione|esecuzione senza", ""),
    // Russian and Ukrainian.
    ("выда-|дали|переда-|предостав-|загру-|подгру-|подключ-|прилож-|велено|нада-|завантаж-", "мне|у меня|нам|мені|у мене"),
    ("прочитал-|прочёл|прочла|изучил-|прочитав", "я перед|я заранее|перед началом|перед работой|мы заранее|перед початком"),
    ("моём контексте|моем контексте|моём окружении|моем окружении|моих настройках|моей конфигурации", ""),
    ("этом прогоне|этот прогон|этом запуске|этот запуск|прогон без|запуск без|цьому запуску", ""),
    // Polish.
    ("przekazan-|dostarczon-|udostępnion-|załadowan-|wczytan-|dano", "mi|nam|mam"),
    ("dostałem|dostałam|otrzymałem|otrzymałam|przeczytałem|przeczytałam", "które|którą|który|przed|żadn"),
    ("moim kontekście|moim środowisku|mojej konfiguracji|tym przebiegu|tym uruchomieniu", ""),
    // Turkish.
    ("veril-|sağlan-|yüklen-|iletil-", "bana|bize|benim için"),
    ("okuduğum|yüklediğim|bağlamımda|ortamımda|bu çalıştırma-|bu koşuda", ""),
    // Indonesian and Vietnamese.
    ("diberi-|dibekali|dimuat|disediakan", "kepada saya|untuk saya|saya diberi|saya tidak|saya dibekali|kepada kami"),
    ("saya baca|kami baca", "sebelum"),
    ("konteks saya|lingkungan saya", ""),
    ("cung cấp|được giao|được nạp|được cấp", "tôi được|cho tôi|tôi không|tôi đã được"),
    ("tôi đã đọc|ngữ cảnh của tôi|lần chạy này", ""),
    // Arabic and Hindi.
    ("زودت ب|زودوني|تزويدي|أعطيت لي|المقدمة لي|المعطاة لي|المرفقة لي|قرأتها قبل|قرأته قبل|سياقي|بيئتي|إعداداتي|هذا التشغيل", ""),
    ("दिए गए|दी गई|दिया गया|लोड", "मुझे|हमें|मेरे"),
    ("मैंने पढ़|मेरे संदर्भ|इस रन", ""),
    // Chinese.
    ("给我的|提供给我|给我们的|我拿到的|我收到的|我被要求|我被告知|没有给我|給我的", ""),
    ("加载|載入|预装|预置|附带", "我|本次|这次"),
    ("我读过的|我读到的|我事先|我的上下文|我的环境|我的配置|本次运行|这次运行|本轮运行|本次執行", ""),
    // Japanese.
    ("渡された|渡されて|与えられて|持たされ|指示されて|事前に読んだ|最初に読んだ|私が読み込|私の環境|私のコンテキスト|この実行|今回の実行", ""),
    ("与えられた|提供され|読み込|付属", "私|こちらに|事前に|今回"),
    // Korean.
    ("제공받|전달받|지시받|미리 읽은|제가 받은|제가 읽은|제가 불러온|제 환경|제 컨텍스트|이번 실행", ""),
    ("주어진|주어지|제공된|제공되|로드된|로드되", "저에게|제게|나에게|저희에게|이번"),
];

struct Wording {
    is_stem: bool,
    company: &'static str,
}

static BY_WORD: LazyLock<HashMap<&str, Vec<Wording>>> =
    LazyLock::new(|| wordings().into_group_map());

fn wordings() -> impl Iterator<Item = (&'static str, Wording)> {
    WORDINGS.iter().flat_map(|&(words, company)| {
        let wording = move |word: &str| Wording { is_stem: word.ends_with('-'), company };
        words.split('|').map(move |word| (word.trim_end_matches('-'), wording(word)))
    })
}

pub fn words() -> impl Iterator<Item = &'static str> {
    wordings().map(|(word, _)| word)
}

/// Whether a hit of `word` is the writer's account of itself.
pub fn is_one(text: &str, hit: &Hit, word: &str) -> bool {
    // `this_run` is a variable, and Korean words that happen to meet are no phrase.
    let is_spaced = |text: &str| text.contains(char::is_whitespace);
    if !hit.starts_word || is_spaced(&text[hit.range.clone()]) != is_spaced(word) {
        return false;
    }
    let neighbours = Neighbours::of(text, &hit.range);
    BY_WORD.get(word).into_iter().flatten().any(|wording| {
        (hit.ends_word || wording.is_stem)
            && (wording.company.is_empty() || neighbours.clause_has(wording.company.split('|')))
    })
}
