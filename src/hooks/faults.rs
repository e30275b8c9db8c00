//! The log in which hooks leave their faults for `doctor`.

use std::fs::OpenOptions;
use std::io::Write;

use crate::agents::hooking::FAULT_LOG;
use crate::error::Error;
use crate::settings::Environment;
use crate::text::prose;
use crate::{platform, redact};

/// A fault that repeats on every tool call must not fill the disk.
const MOST_BYTES: u64 = 64 << 10;

pub fn log(env: &Environment, agent: &str, error: &Error) {
    let folder = env.state_folder();
    let fault = redact::Redactor::default().clean(&format!("{agent}: {}", error.cause()));
    let line = format!("{:.0} {}\n", env.now(), prose::shorten(&prose::one_line(&fault), 400));
    // If this fails too, there is nowhere left to say so.
    let _ = platform::create_private_folder(&folder).and_then(|()| {
        let path = folder.join(FAULT_LOG);
        if path.metadata().is_ok_and(|log| log.len() > MOST_BYTES) {
            return std::fs::write(path, line);
        }
        OpenOptions::new().append(true).create(true).open(path)?.write_all(line.as_bytes())
    });
}
