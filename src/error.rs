//! The one error type.

use std::fmt;

/// The result of anything that can fail.
pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, number, rule or pattern is wrong, or past a stated limit.
    Invalid,
    /// The work does not fit in the memory limit.
    OutOfMemory,
    /// The work was stopped on request.
    Interrupted,
    /// Reading or writing failed.
    Io,
}

/// A failure, with a message that names the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// The broad cause. Unlike the wording of the message, it is safe to depend on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    /// Whoever was reading the results has gone, which is no fault.
    pub(crate) fn closed_pipe() -> Self {
        Self::new(ErrorKind::Io, "standard output is closed")
    }

    pub(crate) fn is_closed_pipe(&self) -> bool {
        *self == Self::closed_pipe()
    }

    /// Puts `context`, such as a file's name, before the message.
    pub(crate) fn within(self, context: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{context}: {}", self.message))
    }

    /// Puts `sequel` after the message.
    pub(crate) fn and(self, sequel: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{}; {sequel}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind as Io;
        let text = error.to_string();
        // Without a code from the system, Rust's own words for these two are no help.
        let cause = match error.kind() {
            Io::NotFound => "no such file or directory",
            Io::AlreadyExists => "the file exists",
            _ => text.split(" (os error").next().unwrap_or(&text),
        };
        Self::new(ErrorKind::Io, cause.to_lowercase())
    }
}

/// Makes an [`ErrorKind::Invalid`] error from a format string.
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::error::Error::new($crate::error::ErrorKind::Invalid, format!($($message)*))
    };
}
pub(crate) use invalid;
