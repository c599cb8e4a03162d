//! The committed headers follow the Rust source.

use std::{env, fs};

const GENERATED: &str = include_str!(concat!(env!("OUT_DIR"), "/lbstream.h"));

#[test]
fn the_c_header_is_fresh() {
    if env::var_os("LBSTREAM_REFRESH_HEADER").is_some() {
        fs::write("include/lbstream.h", GENERATED).unwrap();
    }
    let committed = fs::read_to_string("include/lbstream.h").unwrap();
    assert!(committed == GENERATED, "include/lbstream.h is stale; run `make header`");
}

#[test]
fn the_cpp_headers_mirror_every_member_and_enumerator() {
    let files = ["include", "include/lb"]
        .iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap())
        .map(|file| file.unwrap().path());
    let cpp: String = files
        .filter(|path| path.extension().is_some_and(|it| it == "hpp"))
        .map(|path| fs::read_to_string(path).unwrap())
        .collect();
    let mut checked = 0;
    for item in GENERATED.split("\ntypedef ").skip(1) {
        let Some((head, body)) = item.split_once("\n}").and_then(|(whole, _)| whole.split_once(" {\n")) else {
            continue;
        };
        let (sort, name) = head.split_once(' ').unwrap();
        // C++ has types of its own for these.
        if head.contains('\n') || matches!(name, "lb_stream_status_t" | "lb_reply_t") {
            continue;
        }
        let conversion = cpp.split_once(&format!("(const {name} &c)")).and_then(|(_, rest)| rest.split_once("};"));
        for line in body.lines().map(str::trim).filter(|line| !line.starts_with("//") && !line.ends_with("_len;")) {
            let is_mirrored = match sort {
                "enum" => cpp.contains(line.split(' ').next().unwrap()),
                _ => conversion.is_some_and(|(code, _)| {
                    code.contains(&format!("c.{}", line.rsplit([' ', '*']).next().unwrap().trim_end_matches(';')))
                }),
            };
            assert!(is_mirrored, "no C++ header has `{line}` of {name}");
            checked += 1;
        }
    }
    assert!(checked > 400, "only {checked} were found");
}
