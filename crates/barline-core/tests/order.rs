//! The core's modules depend one way.

use std::fs;
use std::path::Path;

/// All the source of a module, less its comments, which may link to anything.
fn source(path: &Path) -> String {
    let own = fs::read_to_string(path.with_extension("rs")).unwrap_or_default();
    let code: String = own.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let children = fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = children.filter(|child| child.is_file());
    files.fold(code, |code, child| code + &source(&child.with_extension("")))
}

#[test]
fn each_module_uses_only_those_declared_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(folder.join("lib.rs")).unwrap();
    let declared =
        root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let modules: Vec<&str> = declared.collect();
    assert!(modules.len() > 10);
    for (place, module) in modules.iter().enumerate() {
        for path in source(&folder.join(module)).split("crate::").skip(1) {
            let used = path.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap();
            assert!(modules[..=place].contains(&used), "`{module}` uses `crate::{used}`");
        }
    }
}
