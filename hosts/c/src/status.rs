//! Error codes and messages, and the guard that keeps a panic from reaching C.

use std::cell::RefCell;
use std::ffi::c_char;
use std::fmt::Display;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use barline::ErrorKind;

/// What became of a call.
/// cbindgen:rename-all=prefix:BARLINE_
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It worked.
    OK = 0,
    /// It worked, and there is nothing to give.
    NOTHING = 1,
    /// A pointer is NULL, text is not UTF-8, or a size or a count cannot be right.
    ERROR_ARGUMENT = -1,
    /// A score, a request, a saved state or a setting is malformed, or cannot work.
    ERROR_INVALID = -2,
    /// The score has nothing of that name.
    ERROR_UNKNOWN_NAME = -3,
    /// A file is absent, or cannot be read.
    ERROR_IO = -4,
    /// A file is not audio that Barline can decode, or it is damaged.
    ERROR_AUDIO = -5,
    /// It needs a later version of Barline, or a feature that this build lacks.
    ERROR_UNSUPPORTED = -6,
    /// It is past one of the stated limits.
    ERROR_LIMIT = -7,
    /// Too many requests have no outcome yet. Nothing was asked; try again after the next block.
    ERROR_QUEUE_FULL = -8,
    /// The renderer or the output has been freed.
    ERROR_CLOSED = -9,
    /// A sound device cannot be found or opened.
    ERROR_DEVICE = -10,
    /// Another thread is in a call on this renderer.
    ERROR_BUSY = -11,
    /// A bug in Barline. The handle can still be freed.
    ERROR_INTERNAL = -12,
    /// Never given. It keeps the type 32 bits wide.
    #[allow(dead_code)]
    STATUS_MAX_ENUM = 0x7FFF_FFFF,
}

/// Why a call failed. Only the library's own errors allocate, so the audio thread can fail with the others.
pub enum Failure {
    Library(barline::Error),
    /// An argument's name, and what is wrong with it.
    Argument(&'static str, &'static str),
    Other(Status, &'static str),
}

pub type Result<T> = std::result::Result<T, Failure>;

impl From<barline::Error> for Failure {
    fn from(error: barline::Error) -> Failure {
        Failure::Library(error)
    }
}

const MESSAGE_BYTES: usize = 2048;

thread_local! {
    /// It has no destructor, which would keep the library loaded for as long as a thread that called it lives.
    static MESSAGE: RefCell<[u8; MESSAGE_BYTES]> = const { RefCell::new([0; MESSAGE_BYTES]) };
}

fn fail(status: Status, message: impl Display) -> Status {
    MESSAGE.with_borrow_mut(|bytes| {
        bytes.fill(0);
        // A message that does not fit is cut, at a whole character.
        let _ = write!(&mut bytes[..MESSAGE_BYTES - 1], "{message}");
        let whole = str::from_utf8(bytes).map_or_else(|cut| cut.valid_up_to(), str::len);
        bytes[whole..].fill(0);
    });
    status
}

fn status_of(kind: ErrorKind) -> Status {
    match kind {
        ErrorKind::UnknownName => Status::ERROR_UNKNOWN_NAME,
        ErrorKind::Io => Status::ERROR_IO,
        ErrorKind::Audio => Status::ERROR_AUDIO,
        ErrorKind::Unsupported => Status::ERROR_UNSUPPORTED,
        ErrorKind::Limit => Status::ERROR_LIMIT,
        ErrorKind::QueueFull => Status::ERROR_QUEUE_FULL,
        ErrorKind::Closed => Status::ERROR_CLOSED,
        ErrorKind::Device => Status::ERROR_DEVICE,
        _ => Status::ERROR_INVALID,
    }
}

/// Runs the body of a function that may have nothing to give.
pub fn query(body: impl FnOnce() -> Result<Option<()>>) -> Status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(Some(()))) => Status::OK,
        Ok(Ok(None)) => Status::NOTHING,
        Ok(Err(Failure::Library(error))) => fail(status_of(error.kind()), error),
        Ok(Err(Failure::Argument(name, fault))) => fail(Status::ERROR_ARGUMENT, format_args!("`{name}` {fault}")),
        Ok(Err(Failure::Other(status, message))) => fail(status, message),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            fail(Status::ERROR_INTERNAL, format_args!("a bug in Barline: {}", text.unwrap_or("it panicked")))
        }
    }
}

/// Runs the body of a function.
pub fn call(body: impl FnOnce() -> Result<()>) -> Status {
    query(|| body().map(Some))
}

/// Runs the body of a function that frees.
pub fn free<T>(handle: Option<T>) {
    call(|| {
        drop(handle);
        Ok(())
    });
}

/// The library's version, such as "0.1.0".
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn barline_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Why the calling thread's last failed call failed: the place, the fault and the fix. It may have several lines.
/// It is never NULL, and lasts until that thread's next failure.
/// Thread: any. The first use on a thread may make the system allocate its thread-local storage.
#[unsafe(no_mangle)]
pub extern "C" fn barline_error_message() -> *const c_char {
    MESSAGE.with(RefCell::as_ptr).cast_const().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn message() -> String {
        MESSAGE.with_borrow(|bytes| std::ffi::CStr::from_bytes_until_nul(bytes).unwrap().to_str().unwrap().into())
    }

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(call(|| panic!("at {}", MESSAGE_BYTES)), Status::ERROR_INTERNAL);
        assert_eq!(message(), "a bug in Barline: at 2048");
    }

    #[test]
    fn a_long_message_is_cut_at_a_whole_character() {
        call(|| Err(barline::Error::invalid("é".repeat(5_000)).into()));
        assert_eq!(message(), "é".repeat(1_023));
    }
}
