use super::*;
use crate::git::scratch::Scratch;

const CODE: &str = "def total(items, discount):
    subtotal = sum(item.price * item.quantity for item in items)
    if discount.kind == 'percent':
        reduction = subtotal * discount.amount // 100
    else:
        reduction = min(discount.amount, subtotal)
    return subtotal - reduction
";

const PROSE: &str = "Roll the new totals out to one shop at a time, starting with the smallest, and compare each
day's invoices with those of the old code before moving on. Any difference of more than one cent stops
the rollout until somebody has explained it, because refunds cannot be undone once the bank has them.
";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("shop/cart.py", &format!("import math\n\n{CODE}"));
    scratch.write("docs/plan.md", &format!("# Plan\n\n## Scope\nTotals.\n\n## Roll-out\n{PROSE}\n## Later\nTax.\n"));
    scratch.commit("Start");
    scratch
}

fn pointers(scratch: &Scratch, notes: &str) -> Vec<String> {
    find(&scratch.context(), &scratch.root, notes).into_iter().map(|copy| copy.pointer).collect()
}

#[test]
fn pasted_code_points_at_its_lines() {
    let scratch = project();
    let copies = find(&scratch.context(), &scratch.root, &format!("## Decisions\nSee:\n```py\n{CODE}```\n"));
    assert_eq!(copies, [Copy { line: 4, lines: 7, pointer: "shop/cart.py:3-9".into() }]);
    let listing: String = CODE.lines().zip(3..).map(|(line, number)| format!("{number:6}\t{line}\r\n")).collect();
    assert_eq!(pointers(&scratch, &listing), ["shop/cart.py:3-9"]);
}

#[test]
fn rewrapped_and_edited_prose_points_at_its_section() {
    let notes = format!("## Decisions\n> {}\n", PROSE.replace('\n', " ").replace("somebody", "a person"));
    assert_eq!(pointers(&project(), &notes), ["docs/plan.md#roll-out"]);
}

#[test]
fn a_commits_message_patch_and_log_point_at_git() {
    let scratch = Scratch::new();
    let explained = scratch.commit(&format!("Plan the rollout\n\n{PROSE}"));
    assert_eq!(pointers(&scratch, PROSE), [format!("commit {explained}")]);
    scratch.write("cart.py", CODE);
    let added = scratch.commit("Add totals");
    assert_eq!(pointers(&scratch, &scratch.git(&["show", "--format="])), [format!("commit {added}")]);
    let steps =
        ["parser", "printer", "checker", "loader", "writer"].map(|part| scratch.commit(&format!("Rework the {part}")));
    let log = scratch.git(&["log", "--oneline", "-5"]);
    assert_eq!(pointers(&scratch, &log), [format!("git log --oneline -5 {}", steps[4])]);
}

#[test]
fn short_quotes_and_commands_to_run_are_no_copies() {
    let scratch = project();
    let quotes = format!(
        "- {}\n```py\n{}\n```\n",
        PROSE.lines().next().unwrap(),
        CODE.lines().take(3).collect::<Vec<_>>().join("\n")
    );
    assert_eq!(pointers(&scratch, &quotes), [""; 0]);
    assert_eq!(pointers(&scratch, &format!("## Run / Verify\n```\n{CODE}```\n")), [""; 0]);
}

#[test]
fn notes_are_no_copy_of_themselves_or_of_a_handoff() {
    let scratch = Scratch::without_git();
    scratch.write("notes.md", PROSE);
    scratch.write("HANDOFF.md", &format!("{PROSE}{CODE}"));
    assert_eq!(pointers(&scratch, PROSE), [""; 0]);
    scratch.write("cart.py", CODE);
    assert_eq!(pointers(&scratch, CODE), ["cart.py:1-7"]);
}

#[test]
fn text_without_spaces_is_compared_too() {
    let scratch = Scratch::without_git();
    let passage = "新的合计逻辑先在最小的门店上线，每天把发票与旧代码的结果逐张比较，确认一致之后再推广到下一家。\
                   只要差额超过一分钱就暂停上线，直到有人解释清楚为止，因为退款一旦提交给银行就无法撤回。";
    scratch.write("计划.md", &format!("# 上线\n{passage}\n\n# 范围\n{PROSE}"));
    assert_eq!(pointers(&scratch, &format!("- {passage}")), ["计划.md#上线"]);
}
