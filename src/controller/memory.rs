//! glibc keeps each thread's high-water mark, so one list or scrape on each would triple the resident memory.

use std::time::Duration;

const TRIM_EVERY: Duration = Duration::from_secs(2);
/// glibc's own starting value. Setting it stops glibc from raising it, and the threshold for trimming with it.
const MMAP_THRESHOLD: libc::c_int = 128 * 1024;

/// Lets each thread use what another has freed. A thread that exists already keeps a heap of its own.
pub fn share_one_heap() {
    // SAFETY: it takes no pointer, and sets each parameter under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
        libc::mallopt(libc::M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    }
}

/// Never returns.
pub async fn return_what_is_free() {
    loop {
        tokio::time::sleep(TRIM_EVERY).await;
        // SAFETY: it takes no pointer, and releases only free pages, under the allocator's lock.
        unsafe { libc::malloc_trim(0) };
    }
}
