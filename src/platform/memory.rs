//! The allocator. A draft makes many small strings on two threads, which the system's serves slowly.

use mimalloc::{MiMalloc, option_set, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

pub fn configure_allocator() {
    // It turns huge pages off for the whole process, which every program that we start would inherit.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(false);
    // With 2 it gives nothing back at exit, which the system does faster.
    option_set(sys::mi_option_destroy_on_exit, 2);
}
