//! Ctrl+C, `kill` and a closed terminal ask the program to end, and it first keeps its work.

use std::sync::OnceLock;

/// The number of the signal that came first.
static SIGNAL: OnceLock<i32> = OnceLock::new();

pub fn has_come() -> bool {
    SIGNAL.get().is_some()
}

/// Ends the process as the signal would have, if one has come. A shell's loop then stops too.
pub fn pass_on() {
    if let Some(&signal) = SIGNAL.get() {
        system::end(signal);
    }
}

/// From now on the first signal calls `react`, on a thread of its own, and does not end the process.
pub fn catch(react: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    system::catch(Box::new(react))
}

#[cfg(unix)]
mod system {
    use super::SIGNAL;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use std::time::{Duration, Instant};

    /// A second Ctrl+C gives up on the work, but not one that follows so soon that it may be a slip.
    const GRACE: Duration = Duration::from_secs(3);

    pub fn catch(react: Box<dyn FnOnce() + Send>) -> std::io::Result<()> {
        let wanted = [SIGINT, SIGTERM].into_iter().chain((!is_under_nohup()).then_some(SIGHUP));
        let mut signals = signal_hook::iterator::Signals::new(wanted)?;
        let listen = move || {
            let mut signals = signals.forever();
            let Some(first) = signals.next() else { return };
            let came = Instant::now();
            SIGNAL.get_or_init(|| first);
            std::thread::spawn(react);
            if signals.any(|signal| signal == SIGINT && came.elapsed() > GRACE) {
                end(SIGINT);
            }
        };
        std::thread::Builder::new().name("signals".into()).spawn(listen).map(drop)
    }

    fn is_under_nohup() -> bool {
        // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills that in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    pub fn end(signal: i32) -> ! {
        signal_hook::low_level::emulate_default_handler(signal).ok();
        std::process::exit(128 + signal)
    }
}

#[cfg(windows)]
mod system {
    use super::SIGNAL;
    use std::sync::Mutex;
    use windows_sys::Win32::Foundation::STATUS_CONTROL_C_EXIT;
    use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
    use windows_sys::core::BOOL;

    static REACT: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

    /// Windows calls it on a new thread. When the console closes, Windows ends the process as soon as
    /// this returns, so it never does: the process ends itself once its work is kept.
    extern "system" fn handler(event: u32) -> BOOL {
        SIGNAL.get_or_init(|| event as i32);
        let react = REACT.lock().ok().and_then(|mut react| react.take());
        if let Some(react) = react {
            react();
        }
        loop {
            std::thread::park();
        }
    }

    pub fn catch(react: Box<dyn FnOnce() + Send>) -> std::io::Result<()> {
        *REACT.lock().expect("nothing panics while it holds this") = Some(react);
        // SAFETY: `handler` has the signature that Windows expects, and lasts as long as the process.
        match unsafe { SetConsoleCtrlHandler(Some(handler), 1) } {
            0 => Err(std::io::Error::last_os_error()),
            _ => Ok(()),
        }
    }

    pub fn end(_: i32) -> ! {
        std::process::exit(STATUS_CONTROL_C_EXIT)
    }
}
