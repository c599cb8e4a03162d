//! Finds the credentials that a program is given, since it may print them when it fails.

use std::path::Path;
use std::process::Command;

use url::Url;

use super::environment::{Variable, is_safe};
use crate::secrets::Secrets;

/// A variable or an option whose name has one of these holds a credential.
const SECRET_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "AUTHORIZATION", "BEARER"];

/// Each of the `added` variables counts whatever its name, unless it is a path, which a tool must be able to name.
pub(super) fn secrets_of(command: &Command, added: &[Variable]) -> Secrets {
    let variables = || command.get_envs().filter_map(|(name, value)| Some((name, value?)));
    let mut named: Vec<(String, String)> =
        variables().map(|(name, value)| (name.to_string_lossy().into(), value.to_string_lossy().into())).collect();
    let is_path = |value| Path::new(value).is_absolute() && Path::new(value).exists();
    let given =
        variables().filter(|&(name, value)| added.iter().any(|it| it.0 == name) && !is_safe(name) && !is_path(value));
    let given: Vec<_> = given.map(|(_, value)| value.to_string_lossy()).collect();

    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    let mut word_before = "";
    for word in arguments.iter().flat_map(|argument| argument.split_whitespace()) {
        named.push((word_before.into(), word.into()));
        named.extend(word.split_once('=').map(|(name, value)| (name.into(), value.into())));
        word_before = if word.contains('=') { "" } else { word };
    }

    let is_secret = |name: &str| SECRET_NAMES.iter().any(|word| name.to_ascii_uppercase().contains(word));
    let by_name = named.iter().filter(|(name, _)| is_secret(name)).map(|(_, value)| &**value);
    let mut secrets = Secrets::new(by_name.chain(given.iter().map(|value| &**value)));
    for url in named.iter().filter_map(|(_, value)| Url::parse(value).ok()) {
        secrets.add_password(url.password().unwrap_or_default());
    }
    secrets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_in_options_and_urls_are_hidden() {
        let mut command = Command::new("server");
        command.args(["--api-key=first-one", "some/folder", "--token", "second-one", "-H", "X: Bearer third-one"]);
        command.env("DATABASE_URL", "postgres://me:fourth@host/db");
        assert_eq!(
            secrets_of(&command, &[]).hide("first-one second-one third-one fourth some/folder"),
            "(hidden) (hidden) (hidden) (hidden) some/folder"
        );
    }
}
