//! The C arguments that describe a program to start.

use std::ffi::{CStr, c_char};

use crate::client::Program;
use crate::error::Error;
use crate::ffi::boundary::{null_argument, system_text};

/// # Safety
/// `argv` and `environment` are each NULL, or a list of NUL-terminated strings that ends in NULL. `folder` is NULL
/// or NUL-terminated.
pub(super) unsafe fn program(
    argv: *const *const c_char,
    folder: *const c_char,
    environment: *const *const c_char,
) -> Result<Program, Error> {
    if argv.is_null() {
        return Err(null_argument("argv"));
    }
    // SAFETY: by this function's contract.
    unsafe {
        let mut program = Program::new(words(argv).map(system_text).collect::<Result<Vec<_>, _>>()?);
        if !folder.is_null() {
            program = program.in_folder(system_text(CStr::from_ptr(folder).to_bytes())?);
        }
        for entry in (!environment.is_null()).then(|| words(environment)).into_iter().flatten() {
            // On Windows a name may begin with `=`.
            program = match entry.iter().skip(1).position(|&byte| byte == b'=') {
                Some(at) => program.with_environment([(system_text(&entry[..=at])?, system_text(&entry[at + 2..])?)]),
                None => program.passing_on([system_text(entry)?]),
            };
        }
        Ok(program)
    }
}

/// # Safety
/// `list` has NUL-terminated strings, ends in NULL, and outlives the result.
pub(super) unsafe fn words<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a [u8]> {
    // SAFETY: by this function's contract; nothing after the NULL is read.
    (0..).map_while(move |index| unsafe {
        let word = *list.add(index);
        (!word.is_null()).then(|| CStr::from_ptr(word).to_bytes())
    })
}
