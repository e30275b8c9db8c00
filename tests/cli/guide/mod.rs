//! The examples of the README and the guide, run on a day's work in a small shop.

mod page;

use page::Page;

use crate::relay::{Ending, Stage};
use crate::scripted::Script;
use crate::sealed::Sealed;

const FAILING: &str =
    "FAILED tests/test_invoice.py::test_credit_note - assert -1229 == -1230\n1 failed, 41 passed in 0.62s";
const TASK: &str = "# Move the invoice mails to the job queue\n\n## Verify\n- `pytest`\n";

/// A home from which `handoff` can be called by name.
fn home() -> Sealed {
    let mut sealed = Sealed::with_git();
    sealed.set("COLUMNS", "100");
    sealed.set("TZ", "UTC");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_handoff"), sealed.home.join("bin/handoff")).unwrap();
    sealed
}

/// A repository with a remote, and three lines of work. The last has just run into a usage limit.
fn days_work(shop: &Sealed) -> Script<'_> {
    for file in ["shop/invoice.py", "shop/vat.py", "shop/pdf.py", "tests/test_invoice.py"] {
        shop.write(file, "\n");
    }
    shop.commit("Start");
    shop.git(&["init", "--quiet", "--bare", "--initial-branch=main", "../shop.git"]);
    shop.git(&["remote", "add", "origin", "../shop.git"]);
    shop.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
    shop.git(&["remote", "set-url", "origin", "https://example.com/shop.git"]);
    Script::claude(shop, 1)
        .on("main")
        .at("09:10")
        .said("Choose a job queue for the invoice mails. Docker is not available here.")
        .reply("I chose a jobs table in Postgres over Redis, because a mail must be queued in the invoice's own transaction.");

    shop.git(&["checkout", "--quiet", "-b", "csv-export"]);
    let export = Script::claude(shop, 2);
    export.on("csv-export").at("14:20").said("Add a CSV export of the orders.").edit("shop/export.py", "\n");
    export.said("Docker is not available on this machine. That is because IT manages it.");
    export.reply("The export is written. Should refunded orders be in it?");
    shop.commit("Export the orders");

    shop.git(&["checkout", "--quiet", "-b", "vat-rounding", "main"]);
    let vat = Script::claude(shop, 3);
    vat.on("vat-rounding").at("19:20").tokens(60_000);
    vat.said("Polish invoices are a cent off. Fix the VAT rounding. Never use floats for money.")
        .ran("grep -rn 'round(' shop", 0, "shop/vat.py:14:    return round(net * rate)")
        .reply("The cause is that `vat_of` rounds halves to even, while the tax office rounds them up. I tried rounding once for the whole invoice, but that failed because the lines no longer add up to the total.");
    vat.tokens(80_000)
        .said("Go ahead.")
        .edit("shop/vat.py", "from decimal import ROUND_HALF_UP\n")
        .ran("pytest | tail -2", 0, FAILING)
        .reply("Each line is now rounded half up. All tests pass.");
    vat.tokens(104_000)
        .said("Good. Now fix the VAT rounding of credit notes too.")
        .ran("grep -rn credit_note shop", 0, "shop/invoice.py:52:def credit_note(invoice):")
        .hits_limit();
    vat
}

#[test]
fn the_readme_shows_real_output() {
    let (shop, mut page) = (home(), Page::open("README.md"));
    days_work(&shop);
    page.run(&shop, "handoff pickup");
    page.run(&shop, "handoff board");
    page.finish();
}

#[test]
fn the_guide_shows_real_output() {
    let (shop, mut page) = (home(), Page::open("docs/guide.md"));
    let vat = days_work(&shop);
    page.run(&shop, "handoff pickup");
    page.run(&shop, "handoff recall");

    vat.said("Go on.").edit("shop/invoice.py", "from shop.vat import vat_of, sign\n").ran(
        "pytest",
        0,
        "42 passed in 0.60s",
    );
    vat.tokens(123_000).reply("Credit notes now round away from zero.");
    vat.said("The PDF footer shows the wrong page count. Where does it come from?")
        .reply("The footer's page count comes from `shop/pdf.py`, which counts before the appendix is added.");
    page.run(&shop, "handoff status");
    page.run_in(&shop, &vat, "handoff write");

    page.run_in(&shop, &vat, "handoff fork");
    let side = Script::codex(&shop, 4);
    side.at("19:40").said("Run `handoff pickup` and continue.");
    page.run_in(&shop, &side, "handoff pickup");
    side.ran("pytest tests/test_pdf.py", 0, "3 passed in 0.11s");
    page.run_in(&shop, &side, "handoff return");
    page.run_in(&shop, &vat, "handoff pickup");

    page.run(&shop, "handoff search");
    page.run(&shop, "handoff board");
    page.run(&shop, "handoff rules");

    page.run(&shop, "handoff export");
    let mate = home();
    mate.git(&["pull", "--quiet", shop.home.join("shop.git").to_str().unwrap(), "main"]);
    mate.write("../vat.md", shop.read("../vat.md"));
    page.run(&mate, "handoff pickup");
    assert_eq!(mate.read("shop/invoice.py"), shop.read("shop/invoice.py"));

    page.run(&night().sealed, "cat");
    let docs = docs();
    page.run(&docs, "handoff docs budget");
    page.run(&docs, "handoff docs lint");
    page.run(&docs, "handoff docs outline");
    page.finish();
}

/// Two clients, of which the first fills its context and its quota, and the second claims success too early.
fn night() -> Stage {
    let stage = Stage::around(home());
    stage.sealed.commit("Start");
    stage.sealed.write("../task.md", TASK);
    stage.sealed.install_program("pytest", "grep -q queued mail.py");
    let first = stage.claude(131_000, "sleep 1; echo begun > mail.py", Ending::Never);
    stage.claude_in(&first, "", Ending::Says("## Next action\nQueue the reminders too.\n\nRESULT: fail"));
    stage.claude(20_000, "", Ending::Limit("You've hit your limit · resets 11pm"));
    stage.codex("echo half > mail.py", Ending::Says("RESULT: ok"));
    stage.codex("echo queued > mail.py", Ending::Says("RESULT: ok"));
    stage
}

fn docs() -> Sealed {
    let sealed = home();
    let story = "The release script tags the commit, builds the image and waits for the health check.\n".repeat(220);
    sealed.write("AGENTS.md", format!("# Shop\n\n## Money\nAmounts are whole cents.\n\n## Releasing\n{story}"));
    sealed
}
