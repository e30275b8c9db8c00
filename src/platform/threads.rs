//! Two pieces of work on two cores.

use std::sync::Mutex;

/// Does `there` on another thread while this one does `here`; or afterwards, if the system gives no thread.
pub fn side_by_side<Here, There: Send>(
    here: impl FnOnce() -> Here,
    there: impl FnOnce() -> There + Send,
) -> (Here, There) {
    let waiting = Mutex::new(Some(there));
    let take_up = || waiting.lock().ok().and_then(|mut waiting| waiting.take()).map(|there| there());
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().spawn_scoped(scope, take_up);
        let here = here();
        let there = match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => take_up(),
        };
        (here, there.expect("only one thread takes it up"))
    })
}
