//! Generates `lbstream.h` into `OUT_DIR`. A test compares it with the committed one.

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The C name of each Rust type, from `cbindgen.toml`.
type CNames = HashMap<String, String>;

/// cbindgen prefixes an enumerator with its type's whole name. These get a shorter one.
const ENUMERATOR_PREFIXES: [(&str, &str); 5] = [
    ("LB_STREAM_STATUS_T_", "LB_STREAM_"),
    ("LB_CONVERSATION_STREAM_EVENT_TYPE_T_", "LB_CONVERSATION_EVENT_"),
    ("_STATUS_T_", "_STATUS_"),
    ("_KIND_T_", "_"),
    ("_T_", "_"),
];

pub fn generate() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let mut config = cbindgen::Config::from_file("cbindgen.toml")?;
    config.after_includes = Some(config.after_includes.unwrap_or_default() + &version_macros());
    name_types_in("src".as_ref(), &mut config.export.rename)?;
    let c_names = config.export.rename.clone();
    let mut generated = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate()?.write(&mut generated);

    let header = spell_for_c(&String::from_utf8(generated)?, &c_names);
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("lbstream.h"), header)?)
}

fn version_macros() -> String {
    let number = |part| {
        format!(
            "#define LB_STREAM_VERSION_{part} {}",
            env::var(format!("CARGO_PKG_VERSION_{part}")).unwrap_or_default()
        )
    };
    format!(
        "\n// The version of this header. `lb_stream_version` gives the loaded library's.\n\
         #define LB_STREAM_VERSION \"{}\"\n{}",
        env!("CARGO_PKG_VERSION"),
        ["MAJOR", "MINOR", "PATCH"].map(number).join("\n"),
    )
}

/// Drops the declarations of the owning field types, and writes their uses out.
fn spell_for_c(generated: &str, c_names: &CNames) -> String {
    let mut header = String::new();
    for item in generated.split_inclusive("\n\n") {
        let declaration = item.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
        if declaration.starts_with("typedef ") && !is_ours(declaration) {
            continue;
        }
        for line in item.lines() {
            match line
                .strip_prefix("    ")
                .filter(|rest| declaration.starts_with("typedef struct") && !rest.starts_with("//"))
            {
                Some(member) => {
                    spell_member(member, c_names).iter().for_each(|member| header += &format!("    {member}\n"))
                }
                None => header += &format!("{line}\n"),
            }
        }
    }
    ENUMERATOR_PREFIXES.iter().fold(header, |header, (long, short)| header.replace(long, short))
}

fn is_ours(typedef: &str) -> bool {
    !["List_", "Text", "Json"].iter().any(|field_type| typedef.contains(field_type))
}

fn spell_member(member: &str, c_names: &CNames) -> Vec<String> {
    let Some((of_type, name)) = member.strip_suffix(';').and_then(|member| member.rsplit_once(' ')) else {
        return vec![member.to_owned()];
    };
    let Some(item) = of_type.strip_prefix("struct List_") else {
        return vec![match of_type {
            "Text" | "Json" | "struct Option_Text" => format!("const char *{name};"),
            boxed if name.starts_with('*') && !boxed.starts_with("const ") => format!("const {member}"),
            _ => member.to_owned(),
        }];
    };
    let items = match item.trim_start_matches('_') {
        "Text" => "const char *const *".to_owned(),
        boxed if item.starts_with('_') => format!("const struct {} *const *", c_names[boxed]),
        plain => format!("const struct {} *", c_names[plain]),
    };
    vec![format!("{items}{name};"), format!("size_t num_{name};")]
}

fn name_types_in(folder: &Path, c_names: &mut CNames) -> std::io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            name_types_in(&path, c_names)?;
            continue;
        }
        for line in fs::read_to_string(path)?.lines() {
            let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).take(3).collect();
            if let ["pub", "struct" | "enum" | "type", name] = words[..]
                && !["List", "Text", "Json"].contains(&name)
            {
                let mut c_name = String::from("lb");
                for letter in name.trim_end_matches("Handle").chars() {
                    if letter.is_uppercase() {
                        c_name.push('_');
                    }
                    c_name.push(letter.to_ascii_lowercase());
                }
                c_names.entry(name.to_owned()).or_insert(c_name + "_t");
            }
        }
    }
    Ok(())
}
