//! How the system's allocator is asked to behave.

/// glibc maps each large block afresh, at a page fault for every 4 KB of it, until a larger one was freed.
/// This frees one, without touching its pages.
pub fn reuse_large_blocks() {
    if cfg!(target_env = "gnu") {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(4 << 20)));
    }
}
