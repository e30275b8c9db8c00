//! The allocator. A draft makes many small strings on two threads, and mimalloc serves them from huge pages.

use mimalloc::{MiMalloc, option_set, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// A list that grows past this is not copied, and so never stands in memory twice.
const GROWN_IN_PLACE_KB: std::ffi::c_long = 1 << 10;
/// The value of `destroy_on_exit` that leaves all memory to the system, which takes it back faster.
const LEAVE_TO_THE_SYSTEM: std::ffi::c_long = 2;

pub fn configure_allocator() {
    option_set(sys::mi_option_remap_threshold, GROWN_IN_PLACE_KB);
    option_set(sys::mi_option_destroy_on_exit, LEAVE_TO_THE_SYSTEM);
}
