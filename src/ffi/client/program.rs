//! The C arguments that describe a program to start.

use std::ffi::{CStr, OsString, c_char};

use crate::client::Program;
use crate::error::Error;
use crate::ffi::boundary::null_argument;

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
        if !environment.is_null() {
            program = program.with_environment(words(environment).map(variable).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(program)
    }
}

/// # Safety
/// `list` has NUL-terminated strings, ends in NULL, and outlives the result.
unsafe fn words<'a>(list: *const *const c_char) -> impl Iterator<Item = &'a [u8]> {
    // SAFETY: by this function's contract; nothing after the NULL is read.
    (0..).map_while(move |index| unsafe {
        let word = *list.add(index);
        (!word.is_null()).then(|| CStr::from_ptr(word).to_bytes())
    })
}

/// On Windows a name may begin with `=`.
fn variable(entry: &[u8]) -> Result<(OsString, OsString), Error> {
    let refusal = || Error::invalid_argument("each entry of the environment must be NAME=VALUE");
    let equals = entry.iter().skip(1).position(|&byte| byte == b'=').ok_or_else(refusal)? + 1;
    Ok((system_text(&entry[..equals])?, system_text(&entry[equals + 1..])?))
}

#[cfg(unix)]
fn system_text(bytes: &[u8]) -> Result<OsString, Error> {
    Ok(std::os::unix::ffi::OsStringExt::from_vec(bytes.into()))
}

#[cfg(not(unix))]
fn system_text(bytes: &[u8]) -> Result<OsString, Error> {
    str::from_utf8(bytes)
        .map(OsString::from)
        .map_err(|_| Error::invalid_argument("a program's arguments, folder and environment must be UTF-8"))
}
