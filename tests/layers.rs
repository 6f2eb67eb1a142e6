//! The top-level modules form a stack, and the shell reaches the engine only through the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The lines of a source file, without comments and without the items under `#[cfg(test)]`.
/// It relies on rustfmt, which ends an item at the indentation where it began.
fn code(file: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    let mut code = Vec::new();
    while let Some(line) = lines.next() {
        if line.trim() == "#[cfg(test)]" || line.trim().starts_with("#[cfg(all(test,") {
            lines.find(|next| indent(next) == indent(line) && next.ends_with([';', ',', '}']));
        } else {
            code.push(line.to_owned());
        }
    }
    code
}

fn submodules(code: &[String]) -> impl Iterator<Item = &str> {
    code.iter().filter_map(|line| {
        let (visibility, name) = line.strip_suffix(';')?.split_once("mod ")?;
        (visibility.is_empty() || visibility.starts_with("pub")).then_some(name)
    })
}

/// Each `NAME` of a `crate::NAME` in a module and its submodules. `module` has no extension.
fn names_in(module: &Path) -> BTreeSet<String> {
    let file = module.with_extension("rs");
    let code = code(&if file.exists() { file } else { module.join("mod.rs") });
    let paths = code.iter().flat_map(|line| line.split("crate::").skip(1));
    let names = paths.map(|path| path.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect());
    names.chain(submodules(&code).flat_map(|name| names_in(&module.join(name)))).collect()
}

/// The other top-level modules that each one names.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = code(&source.join("lib.rs"));
    let modules: BTreeSet<&str> = submodules(&root).collect();
    let imports_of = |&module: &&str| {
        let mut names = names_in(&source.join(module));
        names.remove(module);
        // A re-export or a group in braces would hide the module that it comes from.
        for name in &names {
            assert!(modules.contains(name.as_str()), "{module} uses `crate::{name}`; name its module");
        }
        (module.to_owned(), names)
    };
    modules.iter().map(imports_of).collect()
}

#[test]
fn the_modules_form_no_cycle() {
    let imports = imports();
    assert!(imports["engine"].contains("store"), "the imports were not read");
    let leads_to_itself = |module: &&String| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![*module]);
        while let Some(next) = waiting.pop() {
            waiting.extend(imports[next].iter().filter(|&name| reached.insert(name)));
        }
        reached.contains(module)
    };
    let cycle: Vec<_> = imports.keys().filter(leads_to_itself).collect();
    assert!(cycle.is_empty(), "these modules are in an import cycle: {cycle:?}");
}

#[test]
fn the_shell_names_nothing_below_the_world() {
    let imports = imports();
    assert!(imports["shell"].contains("world"), "the imports were not read");
    for module in ["engine", "quadtree", "store", "kernel"] {
        assert!(imports.contains_key(module), "there is no module {module}");
        assert!(!imports["shell"].contains(module), "the shell names `crate::{module}`");
    }
}
