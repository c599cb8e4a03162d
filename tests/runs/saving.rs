//! A chat's file is whole whenever its program dies.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use lbstream::History;

#[test]
#[ignore = "the test below starts it"]
fn save_for_ever() {
    let Some(path) = std::env::var_os("CHAT_TO_SAVE") else { return };
    let mut history = History::new();
    history.add_user_text("word ".repeat(20_000)).unwrap();
    loop {
        history.save(&path).unwrap();
        eprintln!("saved");
    }
}

#[test]
fn a_file_opens_after_a_kill_at_any_moment() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(1));
    let path = folder.path().join("chat.json");
    for _ in 0..30 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["save_for_ever", "--ignored", "--nocapture"]).env("CHAT_TO_SAVE", &path);
        let mut saver = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut reports = BufReader::new(saver.stderr.take().unwrap()).lines();
        assert_eq!(reports.next().unwrap().unwrap(), "saved");
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..20_000)));
        saver.kill().unwrap();
        saver.wait().unwrap();
        assert_eq!(History::open(&path).unwrap().view().messages[0].parts[0].text.len(), 100_000);
    }
}
