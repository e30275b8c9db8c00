use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::scratch::Scratch;
use super::*;

/// A program that leaves the file `ran` beside the project.
fn telltale(scratch: &Scratch) -> (String, PathBuf) {
    let (program, trace) = (scratch.root.with_file_name("post-index-change"), scratch.root.with_file_name("ran"));
    fs::write(&program, format!("#!/bin/sh\necho \"$@\" >> {}\nexit 1\n", trace.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    (program.display().to_string(), trace)
}

#[test]
fn a_repositorys_settings_start_no_program() {
    let mut scratch = Scratch::new();
    scratch.write(".gitattributes", "a filter=One diff=x\nb filter=two.dots\n");
    ["a", "b"].iter().for_each(|path| scratch.write(path, "1"));
    scratch.commit("Start");
    let unsigned = scratch.git(&["cat-file", "commit", "HEAD"]);
    let signature = "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n";
    scratch.write("../signed", &unsigned.replacen("\n\n", signature, 1));
    scratch.git(&["reset", "--soft", &scratch.git(&["hash-object", "-w", "-t", "commit", "../signed"])]);
    scratch.wait();
    ["a", "b"].iter().for_each(|path| scratch.write(path, "2"));
    let (program, trace) = telltale(&scratch);
    let programs = "core.fsmonitor core.pager diff.external diff.x.command diff.x.textconv filter.One.clean \
                    filter.two.dots.process gpg.program";
    for key in programs.split_whitespace() {
        scratch.git(&["config", key, &program]);
    }
    scratch.git(&["config", "core.hooksPath", ".."]);
    scratch.git(&["config", "filter.One.required", "true"]);
    scratch.git(&["config", "log.showSignature", "true"]);
    scratch.git(&["config", "format.pretty", "%G? %s"]);
    let (context, index) = (scratch.context(), fs::read(scratch.root.join(".git/index")).unwrap());
    let git = Git::open(&context.env, &scratch.root).unwrap();
    assert_eq!(git.status().unwrap().uncommitted.into_keys().collect::<Vec<_>>(), ["a", "b"]);
    assert!(git.output(&["diff", "HEAD"]).unwrap().contains("+2") && git.blobs(&["a", "b"]).is_some());
    assert!(git.output(&["log", "--patch"]).unwrap().contains("+1"));
    assert!(!trace.exists(), "{:?}", fs::read_to_string(&trace));
    assert_eq!(fs::read(scratch.root.join(".git/index")).unwrap(), index);
    scratch.git(&["log"]);
    assert!(trace.exists(), "plain git would have started it");
}

#[test]
fn a_missing_object_is_not_fetched() {
    let scratch = Scratch::new();
    scratch.commit("Start");
    let (program, trace) = telltale(&scratch);
    scratch.git(&["config", "remote.origin.url", scratch.root.to_str().unwrap()]);
    scratch.git(&["config", "remote.origin.promisor", "true"]);
    scratch.git(&["config", "remote.origin.uploadpack", &program]);
    let context = scratch.context();
    let missing = CommitId::parse(&"1".repeat(40)).unwrap();
    assert_eq!(Git::open(&context.env, &scratch.root).unwrap().resolve(&missing), None);
    assert!(!trace.exists());
}

#[test]
fn neither_variables_nor_settings_redirect_it() {
    let (scratch, other) = (Scratch::new(), Scratch::new());
    scratch.write("mine", "x");
    other.write("theirs", "x");
    other.commit("Other");
    scratch.git(&["config", "core.worktree", other.root.to_str().unwrap()]);
    let env = scratch.context().env.with("GIT_DIR", other.root.join(".git"));
    let status = Git::open(&env, &scratch.root).unwrap().status().unwrap();
    assert_eq!((status.head, status.uncommitted.into_keys().collect()), (None, vec!["mine".to_owned()]));
}
