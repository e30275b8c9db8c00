//! Fits a document into a budget: its items go in by need, and come out in the document's order.

use std::cmp::Reverse;

use super::need::Claim;
use crate::document::{Document, Item, ItemKind, Section};
use crate::render::{self, Shown};
use crate::search::Query;
use crate::sorting;
use crate::text::prose;

/// Kept free for the line that counts what was left out, beside the command that it names.
const FOOTER_BYTES: usize = 150;
/// Enough for that line where it counts only quotes, as it mostly does.
const SHORT_FOOTER_BYTES: usize = 32;
/// A shorter piece of an item would say too little to be worth its room.
const SHORTEST_CUT: usize = 400;
/// Past this part of the room, a section's other claims wait until the other sections have had their turn.
const SECTION_SHARE: usize = 4;

/// The bytes that are left to fill.
pub struct Room(pub usize);

impl Room {
    /// Takes `bytes`, if that many are left.
    pub fn take(&mut self, bytes: usize) -> bool {
        self.0.checked_sub(bytes).map(|left| self.0 = left).is_some()
    }
}

struct Packed<'a> {
    section: &'a Section,
    items: &'a [Item],
    /// By item.
    shown: Vec<Option<Shown<'a>>>,
}

/// The title, `preamble` (where it comes from and what has changed), and as much of the body as
/// fits in `budget` bytes. `see_rest` is the command that shows what was left out, or empty if none does.
pub fn fit(document: &Document, preamble: &str, see_rest: &str, budget: usize) -> String {
    let head = format!("{}\n{}\n", render::title_line(document), preamble.trim_end());
    let all = document.body.sections().map(|(section, items)| (section, items.iter().map(Shown::from).collect()));
    let whole = head.clone() + &render::sections(all);
    if whole.len() <= budget {
        return whole;
    }
    let head = &head[..head.floor_char_boundary(budget / 3)];
    let ending =
        if see_rest.is_empty() { ".\n".into() } else { format!(". {} shows it all.\n", prose::code(see_rest)) };
    let with_footer = |reserved: usize| {
        let packed = pack(document, budget.saturating_sub(head.len() + reserved + ending.len()));
        (laid_out(&packed), format!("\nLeft out for room: {}", left_out(&packed)))
    };
    let (body, left_out) = match with_footer(SHORT_FOOTER_BYTES) {
        (_, left_out) if left_out.len() > SHORT_FOOTER_BYTES => with_footer(FOOTER_BYTES),
        fitting => fitting,
    };
    format!("{head}{body}{}{ending}", &left_out[..left_out.floor_char_boundary(FOOTER_BYTES)])
}

/// Drops the passages that a pickup of `budget` bytes has no room for.
pub fn thin_passages(document: &mut Document, budget: usize) {
    let is_shown: Vec<_> = pack(document, budget).iter().flat_map(|it| &it.shown).map(Option::is_some).collect();
    let mut is_shown = is_shown.into_iter();
    document.body.retain(|_, item| is_shown.next() == Some(true) || !item.is_passage());
}

/// Offers each of the `claims`, which are by section, what is left of `bytes`, the most needed first. `admit` gets its section,
/// its place and that room, and answers with what it takes. Those that were admitted come back in that order.
pub fn fill(
    claims: &[Vec<Claim>],
    bytes: usize,
    mut admit: impl FnMut(usize, usize, usize) -> Option<usize>,
) -> Vec<(usize, usize)> {
    let mut queue = Vec::new();
    for (section, claims) in claims.iter().enumerate() {
        let mut own: Vec<_> = claims.iter().enumerate().collect();
        sorting::by_key(&mut own, |(_, claim)| Reverse(claim.need));
        let mut claimed = 0;
        for (place, claim) in own {
            let need = if claimed > bytes / SECTION_SHARE { claim.need.past_its_share() } else { claim.need };
            claimed += if claim.need.is_direction() { 0 } else { claim.bytes };
            queue.push((need, section, place));
        }
    }
    sorting::by_key(&mut queue, |&(need, section, place)| (Reverse(need), section, place));
    let (mut room, mut admitted) = (Room(bytes), Vec::new());
    for (_, section, place) in queue {
        if admit(section, place, room.0).is_some_and(|cost| room.take(cost)) {
            admitted.push((section, place));
        }
    }
    admitted
}

fn pack(document: &Document, bytes: usize) -> Vec<Packed<'_>> {
    let focus = document.meta.focus.as_deref().map(Query::new);
    let sections = || document.body.sections();
    let claims: Vec<_> = sections().map(|(section, items)| Claim::of_items(section, items, focus.as_ref())).collect();
    let mut packed: Vec<_> =
        sections().map(|(section, items)| Packed { section, items, shown: vec![None; items.len()] }).collect();
    // No item takes more than this while others wait, however it ranks.
    let longest = (bytes / 3).max(SHORTEST_CUT);
    let mut chosen: Vec<Vec<&Item>> = vec![Vec::new(); packed.len()];
    let mut taken = fill(&claims, bytes, |index, place, room| {
        let Packed { section, items, shown } = &mut packed[index];
        let item = &items[place];
        let may_cut = item.may_be_cut(section) && room >= SHORTEST_CUT;
        if !may_cut && item.text.len() > room && item.check().is_none() {
            return None;
        }
        let cost = render::added_bytes(section, chosen[index].iter().copied(), item);
        let allowed = room.min(longest);
        let cut_to = (may_cut && cost > allowed).then(|| render::block(item).markdown().len() + allowed - cost);
        let cost = Some(if cut_to.is_some() { allowed } else { cost }).filter(|cost| *cost <= room)?;
        shown[place] = Some(Shown { item, cut_to });
        chosen[index].push(item);
        Some(cost)
    });
    // An item between two that shared a block parts them, which costs a few bytes that were not counted.
    while laid_out(&packed).len() > bytes
        && let Some((index, place)) = taken.pop()
    {
        packed[index].shown[place] = None;
    }
    packed
}

fn laid_out(packed: &[Packed]) -> String {
    render::sections(packed.iter().map(|it| (it.section, it.shown.iter().flatten().copied().collect())))
}

/// Failing checks come first, so that no cut of this line hides one.
fn left_out(packed: &[Packed]) -> String {
    let missing = |it: &Packed, is_counted: fn(&Item) -> bool| {
        it.items.iter().zip(&it.shown).filter(|(item, shown)| shown.is_none() && is_counted(item)).count()
    };
    let total = |is_counted| packed.iter().map(|it| missing(it, is_counted)).sum::<usize>();
    let cut = packed.iter().flat_map(|it| it.shown.iter().flatten()).filter(|shown| shown.cut_to.is_some()).count();
    let mut parts = vec![(total(Item::is_failing_check), "failing check"), (total(Item::is_passage), "quote")];
    parts.retain(|(count, _)| *count > 0);
    let mut parts: Vec<_> = parts.into_iter().map(|(count, noun)| prose::count(count, noun)).collect();
    for it in packed {
        let count = missing(it, |item| !item.is_passage() && !item.is_failing_check());
        parts.extend((count > 0).then(|| format!("{count} under {}", it.section.title())));
    }
    parts.extend((cut > 0).then(|| format!("the end of {}", prose::count(cut, "item"))));
    parts.join(", ")
}

impl Item {
    /// Half a rule, a command or a quoted sentence would mislead.
    fn may_be_cut(&self, section: &Section) -> bool {
        let is_prose = matches!(
            self.kind,
            ItemKind::Note
                | ItemKind::Request { .. }
                | ItemKind::Excerpt { .. }
                | ItemKind::Action { .. }
                | ItemKind::Focus
        );
        is_prose && *section != crate::document::Heading::Constraints.into()
    }
}
