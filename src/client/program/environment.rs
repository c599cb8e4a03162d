//! The variables that a program is given.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};

/// What any program needs in order to run, and none of the host's keys. So is each that starts with `LC_`.
const SAFE: &str = "PATH HOME USER LOGNAME SHELL TERM LANG LANGUAGE TZ TMPDIR TEMP TMP APPDATA LOCALAPPDATA HOMEDRIVE \
                    HOMEPATH USERNAME USERPROFILE SYSTEMDRIVE SYSTEMROOT WINDIR COMSPEC PATHEXT PROGRAMFILES \
                    PROCESSOR_ARCHITECTURE";
const ALL: &str = "*";

/// A variable without a value has the host's.
pub(super) type Variable = (OsString, Option<OsString>);

pub(super) fn is_safe(name: &OsStr) -> bool {
    let name = name.to_string_lossy();
    let is_same = |safe: &str| if cfg!(windows) { safe.eq_ignore_ascii_case(&name) } else { safe == name };
    SAFE.split(' ').any(is_same) || name.starts_with("LC_")
}

pub(super) fn with_safe_set(added: &[Variable]) -> BTreeMap<OsString, OsString> {
    let passes_all = added.iter().any(|(name, value)| name == ALL && value.is_none());
    let mut variables: BTreeMap<_, _> = std::env::vars_os().filter(|(name, _)| passes_all || is_safe(name)).collect();
    for (name, value) in added {
        variables.extend(value.clone().or_else(|| std::env::var_os(name)).map(|value| (name.clone(), value)));
    }
    variables
}
