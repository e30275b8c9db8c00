//! What a person wrote under a goal or a next action, taken apart so that only the statement itself is replaced.

use std::ops::Range;

use crate::document::Item;
use crate::draft;
use crate::markdown::{Block, State};

/// Where the statement of the goal stands in `text`, and all the other blocks. A list of goals has no statement.
pub fn goal(text: &str) -> (Range<usize>, Vec<Block>) {
    let mut blocks = Block::split(text);
    let index = blocks.iter().take_while(|block| is_comment(block)).count();
    let is_statement = |block: &Block| match block.is_bullet() {
        true => State::of_box(&block.text()).is_none() && !blocks.get(index + 1).is_some_and(Block::is_bullet),
        false => block.code().is_none() && !is_table(block),
    };
    if !blocks.get(index).is_some_and(is_statement) {
        return (0..0, blocks);
    }
    // A goal that was derived quotes one request after another.
    let end = index + blocks[index..].iter().take_while(|block| block.quoted().is_some()).count().max(1);
    let mut bytes = 0..0;
    for (place, block) in blocks[..end].iter().enumerate() {
        let lines = |from: usize| text[from..].split_inclusive('\n');
        let blank: usize = lines(bytes.end).take_while(|line| line.trim().is_empty()).map(str::len).sum();
        let start = bytes.end + blank;
        bytes.start = if place == index { start } else { bytes.start };
        bytes.end = start + lines(start).take(block.markdown().lines().count()).map(str::len).sum::<usize>();
    }
    blocks.drain(index..end);
    (bytes, blocks)
}

/// The comments in `text`, and its steps: each table, and as a bullet each item or paragraph with the code after it.
pub fn steps(text: &str) -> (Vec<Block>, Vec<Block>) {
    let (comments, blocks): (Vec<_>, Vec<_>) = Block::split(text).into_iter().partition(is_comment);
    let mut steps = Vec::<Block>::new();
    for block in blocks {
        match steps.last_mut().filter(|step| step.is_bullet() && block.code().is_some()) {
            Some(step) => *step = Block::bullet(&format!("{}\n{}", step.text(), block.markdown())),
            None if is_table(&block) => steps.push(block),
            None => steps.push(Block::bullet(&block.text())),
        }
    }
    (comments, steps)
}

/// Whether the `new` next action says `step` again.
pub fn is_repeated(step: &Block, new: &[Block]) -> bool {
    let said: Vec<_> = new.iter().chain(&steps(&crate::markdown::join(new)).1).map(Item::note).collect();
    draft::is_settled_by(&Item::note(step), &said)
}

fn is_table(block: &Block) -> bool {
    block.markdown().lines().any(|line| line.starts_with('|'))
}

fn is_comment(block: &Block) -> bool {
    block.markdown().starts_with("<!--") && block.markdown().ends_with("-->")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_statement_is_a_paragraph_a_lone_item_or_a_run_of_quotes() {
        for (text, statement) in [
            ("<!-- a -->\n\nShip\nit.\n\nBe kind.\n", "Ship\nit.\n"),
            ("- Ship.\n", "- Ship.\n"),
            ("> Ship.\n\nEarlier:\n> Start.\n\n- a\n", "> Ship.\n\nEarlier:\n> Start.\n"),
            ("- Fast\n- Safe\n", ""),
        ] {
            assert_eq!(&text[super::goal(text).0], statement);
        }
    }
}
