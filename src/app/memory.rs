//! Counts the bytes in use, for `--max-memory`.
//!
//! Each thread keeps its own small balance. The counting allocators on offer use an atomic
//! operation for every call, which costs Rhai, with its many small values, a tenth of its speed.

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

/// The most that one thread's balance can be out by.
const SLACK: usize = 64 << 10;

static IN_USE: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    // Constant and without a destructor, so using it never allocates.
    static UNREPORTED: Cell<isize> = const { Cell::new(0) };
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn in_use() -> usize {
    IN_USE.load(Relaxed).max(0) as usize
}

struct Counting;

#[inline]
fn count(bytes: isize) {
    let balance = UNREPORTED.get() + bytes;
    if balance.unsigned_abs() < SLACK {
        UNREPORTED.set(balance);
    } else {
        UNREPORTED.set(0);
        IN_USE.fetch_add(balance, Relaxed);
    }
}

#[inline]
fn counted(block: *mut u8, bytes: isize) -> *mut u8 {
    if !block.is_null() {
        count(bytes);
    }
    block
}

// SAFETY: each method hands its arguments to mimalloc unchanged and returns its result unchanged,
// so the caller's guarantees are mimalloc's and the other way round. Counting cannot unwind.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds `alloc`'s contract.
        counted(unsafe { MiMalloc.alloc(layout) }, layout.size() as isize)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds `alloc_zeroed`'s contract.
        counted(unsafe { MiMalloc.alloc_zeroed(layout) }, layout.size() as isize)
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block came from mimalloc through this allocator, with this layout.
        counted(unsafe { MiMalloc.realloc(block, layout, size) }, size as isize - layout.size() as isize)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the block came from mimalloc through this allocator, with this layout.
        unsafe { MiMalloc.dealloc(block, layout) }
    }
}
