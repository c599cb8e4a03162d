//! Writes the end of `lbstream.h`, by which a program is refused a library that is older than its header.

use super::api::{Api, Body, Function};

const OPENING: &str = "\
// An older library has shorter structs, which a program built with this header would read past. So each
// function that makes a handle first touches a symbol that an older library lacks, and the system's
// loader refuses the mix, naming that symbol. Call the functions by their usual names.
// The symbol is reached through a pointer, since a plain call may be bound only when it is first made.
";

/// `header` has the declarations. C gets only macros, which leave nothing for a binding generator to trip over.
pub fn write(api: &Api, header: &str, marker: &str) -> Result<String, String> {
    if api.functions.iter().all(|function| function.name != marker) {
        return Err(format!("this version must export `{marker}`; add it to src/ffi/mod.rs, and keep the older ones"));
    }
    let mut in_cpp = format!(
        "static inline void lb_stream_check_version(void) {{\n    \
         void (*volatile marker)(void) = {marker};\n    marker();\n}}\n"
    );
    let mut in_c = format!("#define lb_stream_check_version() ((void (*volatile)(void)){{{marker}}})()\n");
    for function in api.functions.iter().filter(|function| makes_a_handle(function, api)) {
        let name = &function.name;
        let (result, parameters) = declaration_of(name, header).ok_or(format!("`{name}` is not in the header"))?;
        let arguments = argument_names(&parameters);
        in_cpp += &format!(
            "static inline {result}{name}_checked({parameters}) {{ \
             return lb_stream_check_version(), {name}({arguments}); }}\n#define {name} {name}_checked\n"
        );
        let (taken, passed) = if arguments.is_empty() { ("", "") } else { ("...", "__VA_ARGS__") };
        in_c += &format!("#define {name}({taken}) (lb_stream_check_version(), {name}({passed}))\n");
    }
    Ok(format!("{OPENING}#ifdef __cplusplus\n{in_cpp}#else\n{in_c}#endif\n\n"))
}

/// Every struct that a program reads comes from a handle or from JSON, so these are all the ways in.
/// The functions that give one event after another are left out, as their handle was checked.
fn makes_a_handle(function: &Function, api: &Api) -> bool {
    let signature = function.signature.replace(" ,", "  ").replace(')', " )") + " ";
    let takes_a_handle = |name: &str| signature.contains(&format!(": * mut {name} "));
    let handles = || api.types.iter().filter(|it| matches!(it.body, Body::Opaque)).map(|it| it.name.as_str());
    let returns_handle = handles().any(|name| signature.contains(&format!("-> * mut {name} ")));
    let writes_one = |name: &str| name != "Error" && signature.contains(&format!("* mut * mut {name} "));
    returns_handle || (api.type_names().any(writes_one) && !handles().any(takes_a_handle))
}

/// The result type and the parameters of a function, as the header spells them.
fn declaration_of<'h>(name: &str, header: &'h str) -> Option<(&'h str, String)> {
    let opening = format!("{name}(");
    let is_declared_at = |&at: &usize| !line_before(header, at).starts_with("//") && header[..at].ends_with([' ', '*']);
    let start = header.match_indices(&opening).map(|(at, _)| at).find(is_declared_at)?;
    let (parameters, _) = header[start + opening.len()..].split_once(");")?;
    Some((line_before(header, start), parameters.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn line_before(text: &str, at: usize) -> &str {
    text[..at].rsplit('\n').next().unwrap_or_default()
}

fn argument_names(parameters: &str) -> String {
    let named = parameters.split(", ").filter(|parameter| *parameter != "void");
    named.filter_map(|parameter| parameter.rsplit([' ', '*']).next()).collect::<Vec<_>>().join(", ")
}
