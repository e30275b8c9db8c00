//! A few milliseconds of work on more than one core.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;

/// Does `own` on this thread while each of `helpers` others does `shared`, as far as the system gives threads.
fn with_helpers(helpers: usize, shared: &(dyn Fn() + Sync), own: &mut dyn FnMut()) {
    let panic = Mutex::new(None);
    // The scope waits for each helper's work. Joining would also wait while the system takes its thread down.
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            let (starters, panic) = (Core::current(), &panic);
            drop(std::thread::Builder::new().spawn_scoped(scope, move || {
                starters.leave();
                if let (Err(cause), Ok(mut panic)) = (catch_unwind(AssertUnwindSafe(shared)), panic.lock()) {
                    *panic = Some(cause);
                }
            }));
            // A thread that was queued on this core has to run before it can leave.
            std::thread::yield_now();
        }
        own();
    });
    if let Ok(Some(cause)) = panic.into_inner() {
        resume_unwind(cause);
    }
}

/// Starts `work` on another core, if the system gives a thread. Nothing waits for it.
pub fn in_background(work: fn()) {
    let starters = Core::current();
    drop(std::thread::Builder::new().spawn(move || {
        starters.leave();
        work();
    }));
    std::thread::yield_now();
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

/// Does `there` on another thread while this one does `here`; or afterwards, if no other has begun by then.
pub fn side_by_side<Here, There: Send>(
    here: impl FnOnce() -> Here,
    there: impl FnOnce() -> There + Send,
) -> (Here, There) {
    let (first, mut done) = share_after(here, std::iter::once(there), |there| there());
    (first, done.pop().expect("one job has one result"))
}

/// Has another thread begin on `jobs`, and joins in once `first` is done. The results are in the order of the jobs.
pub fn share_after<First, Job, Done: Send>(
    first: impl FnOnce() -> First,
    jobs: impl Iterator<Item = Job> + Send,
    work: impl Fn(Job) -> Done + Sync,
) -> (First, Vec<Done>) {
    let (mut first, mut result) = (Some(first), None);
    let done = take_turns(2, &mut || result = first.take().map(|first| first()), jobs, || &work);
    (result.expect("it ran before this thread's jobs"), done)
}

/// Shares `jobs` among `threads`, this one included, each with a `worker` of its own. The results are in the order of the jobs.
pub fn share<Job, Done: Send, Worker: FnMut(Job) -> Done>(
    threads: usize,
    jobs: impl Iterator<Item = Job> + Send,
    worker: impl Fn() -> Worker + Sync,
) -> Vec<Done> {
    take_turns(threads, &mut || {}, jobs, worker)
}

fn take_turns<Job, Done: Send, Worker: FnMut(Job) -> Done>(
    threads: usize,
    first: &mut dyn FnMut(),
    jobs: impl Iterator<Item = Job> + Send,
    worker: impl Fn() -> Worker + Sync,
) -> Vec<Done> {
    let (jobs, done) = (Mutex::new(jobs.fuse().enumerate()), Mutex::new(Vec::new()));
    let next = || jobs.lock().ok()?.next();
    let take_jobs = || {
        let mut work = worker();
        while let Some((place, job)) = next() {
            let result = work(job);
            let Ok(mut done) = done.lock() else { return };
            let length = done.len().max(place + 1);
            done.resize_with(length, || None);
            done[place] = Some(result);
        }
    };
    with_helpers(threads.saturating_sub(1), &take_jobs, &mut || {
        first();
        take_jobs();
    });
    done.into_inner().expect("a panic has been passed on").into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn shared_jobs_are_each_done_once_and_keep_their_order() {
        let (first, squares) = super::share_after(|| "first", 0..5_000_u64, |number| number * number);
        assert_eq!(first, "first");
        assert!(squares.into_iter().eq((0..5_000).map(|number| number * number)));
    }

    #[test]
    fn any_number_of_threads_gives_the_same_results() {
        for threads in 0..5 {
            assert!(super::share(threads, 0..500_u64, || |number| number + 1).into_iter().eq(1..501));
        }
    }

    #[test]
    #[should_panic = "the helper's own words"]
    fn a_helpers_panic_reaches_its_starter() {
        super::with_helpers(1, &|| panic!("the helper's own words"), &mut || {});
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_helper_may_run_on_every_core_that_its_starter_may() {
        let allowed = || rustix::thread::sched_getaffinity(None).unwrap();
        let helpers = std::sync::OnceLock::new();
        super::with_helpers(1, &|| _ = helpers.set(allowed()), &mut || {});
        assert_eq!(helpers.get(), Some(&allowed()));
    }
}
