//! The inflected forms of a word, whatever its language.
//!
//! Two words meet when they share a stem and both endings belong to one paradigm. That is stricter
//! than cutting endings off: `state` meets `stated`, but neither `stats` nor `station`. Most of the
//! forms made here are no words at all, and so match nothing.

/// The fewest letters of a stem, and its endings, folded. `-` is the empty ending.
const PARADIGMS: &[(usize, &str)] = &[
    // English
    (3, "- s ed ing ings"),
    (4, "- s es ed ing er ers ment ments ly ure ures ation ations"),
    (2, "e es ed ing"),
    (4, "e es ed ing er ers ation ations ement ements al"),
    (5, "e es ed ing or ors ion ions"),
    (3, "ate ates ated ating ation ations"),
    (2, "y ies ied ying"),
    (4, "y ies ied ier ication ications"),
    (2, "x xes xed xing"),
    (4, "t ts ted ting tion tions"),
    // Polish, Czech and Slovak
    (3, "- a u y ie ow om em owi ami ach zie"),
    (4, "- a u y i e o ie ze ow om em iem owi ami ach ou ech um owy owa owe owej owego owych"),
    (4, "y i a e ego ej emu ym ych ymi im ich iego iej eho ich"),
    (3, "t ta tu ty te tem tow tom tami tach cie"),
    (3, "ek ka ki ku ke ko ce kiem kow kom kami kach ky kou"),
    (2, "ad edu edy edzie edow edem edom edach edami"),
    (3, "osc osci oscia osciom osciami osciach"),
    (2, "lo la lu le lem el lom lami lach"),
    (4, "ac am asz a amy aja aj al ala ali any ana ane anie ania aniu aniem"),
    (4, "- owac uje ujesz ujemy uja uj owal owala owany owana owane owanie owania owaniu owaniem"),
    (4, "- ic yc i y imy il ila ony ona one enie enia eniu eniem en"),
    // German, Dutch and the Nordic languages
    (4, "- e en er ern es em ung ungen"),
    (4, "- n s"),
    (4, "en e t te ten st ung ungen"),
    (5, "- en et er ene erne ar or arna orna erna na"),
    // French, Spanish, Portuguese, Italian and Romanian
    (4, "o a os as e es i"),
    (4, "er e es ee ees ez ent ons ant ation ations"),
    (4, "ar a an ado ada ados adas ando acion aciones acao acoes are ato ata ati ate azione azioni"),
    (3, "al aux ale ales ais"),
    (3, "ao oes"),
    (4, "- a ul ului ele elor ile ilor ii ei uri urile"),
    // Finnish, Hungarian and Turkish
    (5, "- n t a ssa sta lla lle lta ksi ja jen ok ek ot at ban ben nak nek lar ler lari leri da de dan den"),
    // Ukrainian and Russian
    (3, "- а у и і ы е о ю я ь ї й ою ею єю ом ем ів їв ов ев ей ой ам ям ами ями ах ях ові еві ью"),
    (3, "ий ій ый ой а я е є і ая яя ое ее ые ие ого его ому ему ої ою ую у им ым их ых ими ыми ім"),
    (3, "ок ек ка ки ку ке ко ці кою кой ком ків ков кам ками ках"),
    (3, "ець ец ця ца цю цу ці цы цем ців цев"),
    (3, "ість ості істю остей остям остями остях"),
    (3, "ати ать ає ает ають ают аю ай ав ал ала али ання анню анні анням ань аний ание ания ании анием"),
    (3, "- ити ить ит ив ил ила или и ення енню енні енням ень ений ено ение ения ении ений ению ением"),
    (3, "- увати ує ують уй ував ування уванню уванні уванням увань ировать ирует ирование ирования ировании"),
    // Greek
    (3, "οσ ου ο οι ων ουσ α ασ εσ η ησ εισ εων"),
];

pub struct Forms {
    /// What every form starts with.
    pub stem: String,
    pub words: Vec<String>,
}

/// The forms of a folded `word`, which may repeat.
pub fn of(word: &str) -> Forms {
    let mut stem = word;
    let mut words = Vec::new();
    let paradigms = if word.chars().all(char::is_alphabetic) { PARADIGMS } else { &[] };
    for &(shortest, endings) in paradigms {
        let endings = || endings.split(' ').map(|ending| ending.trim_start_matches('-'));
        if word.is_ascii() != endings().all(str::is_ascii) {
            continue;
        }
        for own in endings().filter_map(|ending| word.strip_suffix(ending)) {
            if own.chars().count() >= shortest {
                words.extend(endings().map(|ending| format!("{own}{ending}")));
                stem = stem.min(own);
            }
        }
    }
    if let Some(base) = short_english_base(word) {
        let last = &base[base.len() - 1..];
        words.extend(["ed", "ing", "er", "ers"].map(|ending| format!("{base}{last}{ending}")));
        words.extend([base.to_owned(), format!("{base}s")]);
        stem = stem.min(base);
    }
    Forms { stem: stem.to_owned(), words }
}

/// `log` for `logs` and `logging`: a word that doubles its last consonant before an ending.
fn short_english_base(word: &str) -> Option<&str> {
    let is_vowel = |letter: &u8| b"aeiou".contains(letter);
    let doubles =
        |base: &&str| matches!(base.as_bytes(), [_, .., vowel, last] if is_vowel(vowel) && b"bdglmnprt".contains(last));
    let undoubled = ["ed", "ing", "er", "ers"].iter().find_map(|ending| {
        let stem = word.strip_suffix(ending)?;
        matches!(stem.as_bytes(), [.., one, two] if one == two && two.is_ascii()).then(|| &stem[..stem.len() - 1])
    });
    undoubled.or(word.strip_suffix('s')).or(Some(word)).filter(doubles)
}
