//! A few milliseconds of work on more than one core.

use std::sync::Mutex;
use std::thread::{Scope, ScopedJoinHandle};

/// A thread of a scope that works beside the one that started it.
pub struct Helper<'scope, T>(ScopedJoinHandle<'scope, T>);

impl<'scope, T: Send + 'scope> Helper<'scope, T> {
    /// `None` if the system gives no thread.
    pub fn start(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() -> T + Send + 'scope) -> Option<Self> {
        let starters = Core::current();
        let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
            starters.leave();
            work()
        });
        // A thread that was queued on this core has to run before it can leave.
        std::thread::yield_now();
        thread.ok().map(Self)
    }

    pub fn result(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// In a virtual machine, Linux often queues a new thread behind its starter, and takes milliseconds to move either to an idle core.
struct Core(#[cfg(target_os = "linux")] usize);

#[cfg(target_os = "linux")]
impl Core {
    fn current() -> Self {
        Self(rustix::thread::sched_getcpu())
    }

    /// Moves this thread to another core, from which it is free to go anywhere again.
    fn leave(self) {
        use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
        if Self::current().0 == self.0
            && self.0 < CpuSet::MAX_CPU
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(self.0);
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Core {
    fn current() -> Self {
        Self()
    }

    fn leave(self) {}
}

/// Does `there` on another thread while this one does `here`; or afterwards, if the system gives no thread.
pub fn side_by_side<Here, There: Send>(
    here: impl FnOnce() -> Here,
    there: impl FnOnce() -> There + Send,
) -> (Here, There) {
    let waiting = Mutex::new(Some(there));
    let take_up = || waiting.lock().ok().and_then(|mut waiting| waiting.take()).map(|there| there());
    std::thread::scope(|scope| {
        let helper = Helper::start(scope, take_up);
        let here = here();
        (here, helper.map_or_else(take_up, Helper::result).expect("only one thread takes it up"))
    })
}

/// Has another thread begin on `jobs`, and joins in once `first` is done. The results are in the order of the jobs.
pub fn share_after<First, Job, Done: Send>(
    first: impl FnOnce() -> First,
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Done + Sync,
) -> (First, Vec<Done>) {
    let jobs = Mutex::new(jobs.fuse().enumerate());
    let take_jobs = || {
        let taken = std::iter::from_fn(|| jobs.lock().ok()?.next());
        taken.map(|(place, job)| (place, work(job))).collect::<Vec<_>>()
    };
    let ((first, mut done), others) = side_by_side(|| (first(), take_jobs()), take_jobs);
    done.extend(others);
    done.sort_by_key(|(place, _)| *place);
    (first, done.into_iter().map(|(_, result)| result).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn shared_jobs_are_each_done_once_and_keep_their_order() {
        let (first, squares) = super::share_after(|| "first", 0..5_000_u64, |number| number * number);
        assert_eq!(first, "first");
        assert!(squares.into_iter().eq((0..5_000).map(|number| number * number)));
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_helper_may_run_on_every_core_that_its_starter_may() {
        let allowed = || rustix::thread::sched_getaffinity(None).unwrap();
        let (here, there) = super::side_by_side(allowed, allowed);
        assert_eq!(here, there);
    }
}
