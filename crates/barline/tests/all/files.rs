//! Paths as people type them.

use std::fs;
use std::io::ErrorKind;

use barline::{Files, Folder, MemoryFiles};
use barline_runtime::files::read_whole;

const COMPOSED: &str = "Música/戦闘 ガ é.wav";
const DECOMPOSED: &str = "Mu\u{301}sica/戦闘 カ\u{3099} e\u{301}.wav";

/// Runs a check on a folder and on memory, where each file holds its own name.
fn in_both(paths: &[&str], check: impl Fn(&dyn Files)) {
    let (folder, mut memory) = (tempfile::tempdir().unwrap(), MemoryFiles::new());
    for path in paths {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), path).unwrap();
        memory.insert(path, path.as_bytes());
    }
    check(&memory);
    if paths.iter().all(|path| fs::read(folder.path().join(path)).unwrap() == path.as_bytes()) {
        check(&Folder::new(folder.path()));
    } else {
        println!("skipped: this file system ignores letter case");
    }
}

fn found(files: &dyn Files, path: &str) -> String {
    String::from_utf8(read_whole(files, path, 100).unwrap()).unwrap()
}

#[test]
fn either_slash_and_either_unicode_form_find_a_file_with_no_warning() {
    for stored in [COMPOSED, DECOMPOSED] {
        in_both(&[stored], |files| {
            for typed in [COMPOSED, DECOMPOSED, &COMPOSED.replace('/', "\\"), &format!(".\\Música\\..//{DECOMPOSED}")]
            {
                assert_eq!((&*found(files, typed), files.stored_case(typed)), (stored, None), "{typed}");
            }
        });
    }
}

#[test]
fn another_letter_case_finds_a_file_and_tells_its_own() {
    in_both(&["Stems/Été.wav"], |files| {
        assert_eq!(found(files, "stems\\ÉTÉ.WAV"), "Stems/Été.wav");
        assert_eq!(files.stored_case("stems\\ÉTÉ.WAV").as_deref(), Some("Stems/Été.wav"));
        assert_eq!(files.open("Stems/ete.wav").err().unwrap().kind(), ErrorKind::NotFound);
    });
}

#[test]
fn a_path_that_fits_two_files_names_both() {
    in_both(&["Drums.wav", "drums.wav"], |files| {
        assert_eq!(found(files, "drums.wav"), "drums.wav");
        assert!(files.open("DRUMS.wav").err().unwrap().to_string().contains("`Drums.wav` or `drums.wav`"));
    });
}

#[test]
fn a_folder_sees_files_come_and_change() {
    let folder = tempfile::tempdir().unwrap();
    let files = Folder::new(folder.path());
    assert!(files.open("A.wav").is_err() && files.open("").is_err());
    fs::write(folder.path().join("a.wav"), "one").unwrap();
    let first = files.revision("A.wav").unwrap();
    assert_eq!(files.revision("a.wav").unwrap(), first);
    fs::write(folder.path().join("a.wav"), "another").unwrap();
    assert_ne!(files.revision("A.wav").unwrap(), first);
    assert_eq!(read_whole(&files, "a.wav", 6).unwrap_err().kind(), ErrorKind::FileTooLarge);
}
