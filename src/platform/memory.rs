//! The allocator. A draft makes many small strings on two threads, and mimalloc serves them from huge pages.

use mimalloc::{MiMalloc, option_set, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// From 10 KB up, mimalloc sets 512 KB aside for each size, and most of that stays empty. In huge pages it would all be
/// resident, so it comes from the system, as larger blocks do.
const LARGEST_IN_HUGE_PAGES_KB: std::ffi::c_long = 448;
/// A longer list goes back to the system as soon as it is freed.
const LARGEST_FULL_LIST_KB: std::ffi::c_long = 4 << 10;
/// The value of `destroy_on_exit` that leaves all memory to the system, which takes it back faster.
const LEAVE_TO_THE_SYSTEM: std::ffi::c_long = 2;

pub fn configure_allocator() {
    option_set(sys::mi_option_arena_max_object_size, LARGEST_IN_HUGE_PAGES_KB);
    option_set(sys::mi_option_destroy_on_exit, LEAVE_TO_THE_SYSTEM);
}

/// Room for a list that will be full. Huge pages waste nothing on it, and save a fault for every 4 KB.
pub fn list_to_fill<T>(length: usize) -> Vec<T> {
    // Another thread may see either limit meanwhile, which changes only where its blocks lie.
    option_set(sys::mi_option_arena_max_object_size, LARGEST_FULL_LIST_KB);
    let list = Vec::with_capacity(length);
    option_set(sys::mi_option_arena_max_object_size, LARGEST_IN_HUGE_PAGES_KB);
    list
}
