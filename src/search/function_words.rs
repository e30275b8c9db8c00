//! Words that say nothing about a topic.
//!
//! One list serves all languages, so it leaves out those that mean something in English or in code:
//! German `die`, French `car`, Italian `del`, Polish `pod`.

use std::collections::HashSet;
use std::sync::LazyLock;

/// Folded, as `words::fold` does it.
const WORDS: &[&str] = &[
    // English
    "about after again all also am an and any are as at be because been before being both but by can could did didn do \
     does doesn doing don each for from had has have he her here him his how if in into is isn it its just ll me more \
     most much my no nor not of on or other our over please re she should so some such than that the their them then \
     there these they this those to too until up us ve very was we were what when where whether which while who why \
     will with without would you your",
    // Polish and Czech
    "aby ale albo bez bo by byc byl byla bylo co czy czemu dla dlaczego gdy gdzie ich jak jako jest jesli jeszcze juz \
     ktora ktore ktory lub ma mi na nad nie od oraz po prosze przez przy sa sie ta tak te tego tej tez tylko tym za ze \
     je jsou nebo proc",
    // German and Dutch
    "aber auch auf aus bei bitte das dass dem den der des ein eine einem einen einer es fur ich im ist nach nicht noch \
     oder sich sie sind uber und vom von warum wenn wie wir wird zu zum zur een het niet van voor zijn",
    // French, Spanish, Portuguese and Italian
    "au aux avec ce ces cette dans de du elle en est et il la le les mais ne nous ou par pas pour pourquoi que qui se \
     sont sur un une vous al como con el esta este las lo los para pero por porque una da das dos em nao um uma che \
     della delle di gli nel nella sono",
    // Ukrainian and Russian
    "або але без був була було бути вже ви від де для до за зі коли ласка ми на над не ні по при про під та так також \
     те ти то у це цей ця ці чи чому ще що щоб як яка який які якщо із бы был была было быть во вот все вы где да его \
     если есть еще же из или их как когда который ли мне мы нет но об он она они от под пожалуйста почему со также \
     только ты уже что чтобы эта эти это этот",
    // Chinese
    "一下 一个 一個 这个 這個 那个 那個 这些 這些 我们 我們 你们 你們 什么 什麼 怎么 怎麼 为什 為什 如何 可以 是否 \
     没有 沒有 因为 因為 所以 但是 如果 然后 然後 已经 已經 关于 關於 帮我 幫我 以及 请 請 是 在 我 你 有 不 也 都 就",
    // Japanese
    "これ それ あれ この その あの どの なぜ どう して する した ます です ない から まで ため こと もの くだ ださ さい \
     の を は が に で と も",
    // Korean
    "그리고 하지만 그 이 저 왜 및 좀 것 수 어떻게 대해 대한 해 주세요 해줘 해주세요",
];

/// Chinese particles, which end a word wherever they stand.
pub const HAN_PARTICLES: [char; 10] = ['的', '了', '吗', '嗎', '呢', '吧', '把', '和', '與', '与'];

/// Korean particles and verb endings, the longer first.
const HANGUL_ENDINGS: &str = "해주세요 했습니다 합니다 입니다 에서는 으로는 에서 에게 으로 부터 까지 처럼 보다 하고 하는 \
                              하기 하다 해줘 한다 했다 되는 은 는 이 가 을 를 의 에 와 과 도 로 만";

pub fn contains(word: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.iter().flat_map(|list| list.split(' ')).collect());
    ALL.contains(word)
}

pub fn without_hangul_ending(word: &str) -> &str {
    // `경로` is a path, not `경` and a particle. Only the case particles leave a single syllable.
    let is_word = |stem: &&str| stem.chars().count() > usize::from(!word.ends_with(['은', '는', '을', '를']));
    HANGUL_ENDINGS.split(' ').find_map(|ending| word.strip_suffix(ending).filter(is_word)).unwrap_or(word)
}
