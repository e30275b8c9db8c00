//! Stands in for a client, Node or `bash` in the Windows suite. It notes its call in `call.json`.
//! With `LINGER` set it starts a child that locks `alive` for ten minutes, and waits for that too if it is `both`.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;
use std::{env, io, thread};

fn main() -> io::Result<()> {
    let (program, arguments) = (env::current_exe()?, env::args().skip(1).collect::<Vec<_>>());
    if arguments == ["--child"] {
        let alive = File::create("alive")?;
        alive.lock()?;
        fs::write("locked", "")?;
        println!("waiting");
        thread::sleep(Duration::from_secs(600));
        return Ok(());
    }
    fs::write("call.json", serde_json::json!({ "program": program, "arguments": arguments }).to_string())?;
    if let Ok(who) = env::var("LINGER") {
        let mut child = Command::new(program).arg("--child").spawn()?;
        if who == "both" {
            child.wait()?;
        }
        while !fs::exists("locked")? {
            thread::sleep(Duration::from_millis(20));
        }
    }
    Ok(())
}
