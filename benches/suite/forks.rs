//! Searching and slicing a long session. Both read nearly all of its text.

use crate::draft::peak_megabytes;
use crate::sealed::Sealed;
use crate::{median_time, transcript};

pub fn run() {
    let sealed = Sealed::with_git();
    let path = transcript::claude(&sealed, 100);
    for (command, words) in
        [("recall", "ledger module"), ("recall", "round prices total"), ("fork", "module_7 rounding")]
    {
        let args = [command, words, "--session", path.to_str().unwrap()];
        let time = median_time(5, || sealed.command(&args));
        let memory =
            peak_megabytes(&sealed, &args).map_or("unknown without GNU time".into(), |peak| format!("{peak} MB"));
        println!("  {command} \"{words}\" in 100 MB: {time:.1?}, peak memory {memory}");
    }
}
