//! PowerShell is not bash.

use proptest::prelude::*;

use super::*;
use Outcome::{Failed, Passed, Unknown};

fn written(line: &str) -> Vec<String> {
    let edits = Story::new().ran(line, 0, "").ledger().shell_edits();
    edits.into_iter().map(|(_, path)| path.replace("/home/dev/shop/", "")).collect()
}

#[test]
fn files_are_named_as_powershell_means_them() {
    for (line, expected) in [
        (r"Get-Date >> docs\log.md", &["docs/log.md"][..]),
        (r"echo x > docs\log.md", &["docs/log.md"]),
        (r"Set-Content -Encoding utf8 -Path src\a.py -Value 'x > y'", &["src/a.py"]),
        (r"Remove-Item a.py, b.py -Force -ErrorAction SilentlyContinue 2>$null", &["a.py", "b.py"]),
        (r"'x' | Out-File (Join-Path $root a.py); Copy-Item a.py $env:TEMP\a.py", &[]),
        (r"Get-ChildItem | Where-Object { $_.Length -gt 1 } | ForEach-Object { '{0} > x' -f $_ }", &[]),
    ] {
        assert_eq!(written(line), expected, "{line}");
    }
}

#[test]
fn a_line_of_the_powershell_tool_needs_no_cmdlet_to_be_read_as_such() {
    let ran = |line: &str| {
        let mut story = Story::new().ran(line, 0, "");
        if let EventKind::Command(command) = &mut story.session.events[0].kind {
            command.in_powershell = true;
        }
        story
    };
    for line in [r#"git commit -m "a `" > b""#, "<# a > b #> git status"] {
        assert_eq!(ran(line).ledger().shell_edits(), [], "{line}");
    }
    assert_eq!(ran(r"npm test *> out\log.txt").checks()[0].command, "npm test");
}

#[test]
fn the_location_stack_is_followed() {
    let folders = |line| Story::new().ran(line, 0, "").checks().into_iter().map(|run| run.folder).collect::<Vec<_>>();
    let expected = [Some("a/b".to_owned()), Some("a".into()), None];
    let line =
        r"Push-Location a; Push-Location -Path .\b; try { tsc } finally { Pop-Location }; mypy; Pop-Location; pytest";
    assert_eq!(folders(line), expected);
    assert_eq!(folders("pushd a; pushd b; tsc; popd; mypy; popd; pytest"), expected);
}

#[test]
fn the_last_exit_code_is_the_programs_own() {
    expect(&[
        (r#"pytest | Select-Object -Last 1; "exit: $LASTEXITCODE""#, 0, "exit: 1", &[Failed]),
        (r#"pytest; Write-Host "exit: $LASTEXITCODE""#, 0, "exit: 0", &[Passed]),
        ("Set-Location api; pytest; Pop-Location", 0, "", &[Unknown]),
        ("go test ./... | Select-String 'ok|FAIL'", 0, "ok  \tshop\t0.1s", &[Passed]),
    ]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn text_in_a_string_is_neither_a_file_nor_a_check(
        pieces in prop::collection::vec(prop::sample::select(vec![" > zebra", "\n", "'", "\"", "`", "; pytest", "(", "{", "ż", "\\"]), 0..10),
        quote in prop::sample::select(vec!['\'', '"']),
    ) {
        let line = format!("git commit -m @{quote}\n{}\n{quote}@\nGet-Date > stamp.txt", pieces.concat());
        prop_assert_eq!(written(&line), ["stamp.txt"]);
        prop_assert_eq!(outcomes(&line, 0, ""), []);
        outcomes(&format!("Get-Date; {}", pieces.concat()), 0, "");
    }
}
