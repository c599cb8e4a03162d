//! The modules of `src/` import each other in no circle: neither its files, nor its top-level folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// A path such as `history::saved`, as its segments.
type Name = Vec<String>;
type Imports = BTreeMap<Name, BTreeSet<Name>>;

#[derive(Default)]
struct Module {
    /// Each `use`, with whether it is private.
    uses: Vec<(Name, bool)>,
    /// The code but for its `use`s, with no space around `::`.
    code: String,
}

fn read_modules(folder: &Path, name: &Name, all: &mut BTreeMap<Name, Module>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if stem == "bin" || stem == "tests" {
            continue;
        }
        let own = if stem == "mod" || stem == "lib" { name.clone() } else { [&name[..], &[stem]].concat() };
        if path.is_dir() {
            read_modules(&path, &own, all);
        } else {
            all.insert(own, module_of(&std::fs::read_to_string(path).unwrap()));
        }
    }
}

fn module_of(source: &str) -> Module {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let mut module = Module::default();
    for item in syn::parse_file(&code.join("\n")).unwrap().items {
        match item {
            Item::Use(it) => add_uses(&it.tree, Vec::new(), matches!(it.vis, Visibility::Inherited), &mut module),
            Item::Mod(_) => {}
            // `pub(in crate::a)` imports nothing.
            item => {
                module.code += &format!(" {} ", item.to_token_stream()).replace(" :: ", "::").replace("(in ", "(in_")
            }
        }
    }
    module
}

fn add_uses(tree: &UseTree, before: Name, is_private: bool, module: &mut Module) {
    let with = |segment: &dyn ToString| [before.clone(), vec![segment.to_string()]].concat();
    match tree {
        UseTree::Path(it) => add_uses(&it.tree, with(&it.ident), is_private, module),
        UseTree::Group(it) => it.items.iter().for_each(|tree| add_uses(tree, before.clone(), is_private, module)),
        UseTree::Name(it) => module.uses.push((with(&it.ident), is_private)),
        UseTree::Rename(it) => module.uses.push((with(&it.ident), is_private)),
        UseTree::Glob(_) => module.uses.push((with(&"*"), is_private)),
    }
}

/// The module that defines what `path` names in `at`, through all re-exports. `None` for another crate's.
fn resolve(all: &BTreeMap<Name, Module>, at: &Name, path: &[String]) -> Option<Name> {
    let Some((first, rest)) = path.split_first() else { return Some(at.clone()) };
    let child = [&at[..], std::slice::from_ref(first)].concat();
    let defines = |kind: &&str| all[at].code.contains(&format!(" {kind} {first} "));
    match first.as_str() {
        "crate" => resolve(all, &Vec::new(), rest),
        "super" => resolve(all, &at[..at.len() - 1].to_vec(), rest),
        "self" | "*" => resolve(all, at, rest),
        _ if all.contains_key(&child) => resolve(all, &child, rest),
        _ if ["struct", "enum", "trait", "type", "fn", "const", "static"].iter().any(defines) => Some(at.clone()),
        _ => all[at].uses.iter().filter(|(_, is_private)| !is_private).find_map(|(used, _)| {
            let (last, place) = used.split_last()?;
            let is_glob = last == "*" && goes_down(all, at, place);
            let leads_there = is_glob || (last == first && place.first().is_some_and(|start| start != first));
            leads_there.then(|| resolve(all, at, &[place, path].concat()))?
        }),
    }
}

/// Only a glob that goes down is followed, so that the search ends.
fn goes_down(all: &BTreeMap<Name, Module>, at: &Name, place: &[String]) -> bool {
    all.contains_key(&[&at[..], place].concat())
}

fn imports_of(all: &BTreeMap<Name, Module>) -> Imports {
    let of_module = |name: &Name, module: &Module| {
        let words: Vec<_> = module.code.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it)).collect();
        let written: Vec<Name> = words.iter().map(|word| word.split("::").map(String::from).collect()).collect();
        let is_used = |path: &Name| written.iter().any(|it| it.first() == path.last());
        let used = module.uses.iter().filter(|(path, is_private)| *is_private || is_used(path)).map(|(path, _)| path);
        let paths = used.chain(written.iter().filter(|path| path.len() > 1));
        paths.filter_map(|path| resolve(all, name, path)).filter(|other| other != name).collect()
    };
    all.iter().map(|(name, module)| (name.clone(), of_module(name, module))).collect()
}

/// Takes away each module that imports nothing or that nothing imports, until only circles are left.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|name, others| {
            others.retain(|other| before.contains_key(other));
            !others.is_empty() && before.values().any(|imported| imported.contains(name))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn no_modules_form_a_circle() {
    let mut all = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut all);
    let of_files = imports_of(&all);
    let mut of_folders = Imports::new();
    for (name, others) in of_files.iter().filter(|(name, _)| !name.is_empty()) {
        let folders = others.iter().filter_map(|other| other.get(..1)).filter(|folder| **folder != name[..1]);
        of_folders.entry(name[..1].to_vec()).or_default().extend(folders.map(<[_]>::to_vec));
    }
    assert_eq!((circles(of_files), circles(of_folders)), Default::default());
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let sources = [("", "pub use a::A;"), ("a", "use crate::b::B; struct A(B);"), ("b", "struct B(crate::A);")];
    let all = sources.map(|(name, text)| (name.split_terminator(' ').map(String::from).collect(), module_of(text)));
    assert_eq!(circles(imports_of(&all.into())).len(), 2);
}
