//! Classes, views and roles, from the ways that people lay out folders and lists.

use faceio::{ReadOptions, read_set};

use crate::files::folder_with;

const IMAGE: &[u8] = b"P5 1 1 255 a";

/// Each image as `class/view:role` and then each reason to skip one, or else the message.
fn described(names: &str, list: Option<&str>) -> String {
    let names: Vec<String> = names.split(' ').map(|name| format!("{name}.pnm")).collect();
    let mut files: Vec<(&str, &[u8])> = names.iter().map(|name| (&**name, IMAGE)).collect();
    files.extend(list.map(|list| ("list.txt", list.as_bytes())));
    let folder = folder_with(&files).unwrap();
    let path = list.map_or(folder.path().into(), |_| folder.path().join("list.txt"));
    let (set, skipped) = match read_set(&path, &ReadOptions::default()) {
        Ok(found) => found,
        Err(error) => return error.to_string(),
    };
    let images = set.samples().iter().map(|one| {
        let view = one.view.as_ref().map_or_default(|view| format!("/{view}"));
        format!("{}{view}{}", one.class, one.role.map_or_default(|role| format!(":{role:?}")))
    });
    Vec::from_iter(images.chain(skipped.iter().map(|file| format!("({:?})", file.reason))))
        .join(" ")
}

#[test]
fn folders_for_training_and_testing_give_roles() {
    for (names, expected) in [
        ("train/a/1 train/b/1 test/a/2", "a:Probe a:Train b:Train"),
        ("Training/a/left/1 TEST/a/right/2", "a/right:Probe a/left:Train"),
        ("train/a/1 val/a/2", "a:Train a:Probe"),
        ("train/a/1 valid/a/2 test/a/3", "a:Probe a:Train (Validation)"),
        ("train/a/1 val/a/2 test/3", "a:Train a:Probe (NoClass)"),
        ("train/a/1 gallery/b/2 query/b/3", "b:Gallery b:Probe a:Train"),
        ("train/a/1 train/b/1 test/3 cover", "a b (NoClass) (NoClass)"),
    ] {
        assert_eq!(described(names, None), expected, "{names}");
    }
}

#[test]
fn a_class_may_have_the_name_of_such_a_folder() {
    for (names, expected) in [
        ("car/1 train/1", "car train"),
        ("car/side/1 train/side/1", "car/side train/side"),
        ("Val/front/1", "Val/front"),
        ("train/1", "train"),
    ] {
        assert_eq!(described(names, None), expected, "{names}");
    }
}

#[test]
fn a_flat_folder_has_a_class_in_each_file() {
    assert_eq!(described("Ann.Lee bob2", None), "Ann.Lee bob2");
    assert_eq!(described("person_2 person_10", None), "person_2 person_10");
}

#[test]
fn an_unclear_layout_is_refused() {
    for (names, cause) in [
        ("train/a/1 test/a/2 masks/a/2", "masks: lies beside"),
        ("train/1 test/2", "train: holds no folder of images"),
        ("ann1 ann2 bob", "\"ann1\" and \"ann2\" may show one class"),
        ("ann ann_(2)", "may show one class"),
        ("1 2", "may show one class"),
        ("s1_1 s1_2", "may show one class"),
    ] {
        let message = described(names, None);
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_list_needs_no_header() {
    for list in
        ["a/1.pnm;0\nb/1.pnm;1\n", "Faces\r\na\\1.pnm,0\r\nb\\1.pnm,1", "a/1.pnm 0\nb/1.pnm 1"]
    {
        assert_eq!(described("a/1 b/1", Some(list)), "0 1", "{list}");
    }
    for (list, cause) in [
        ("file;age\na/1.pnm;30\nb/1.pnm;40", "no header row"),
        ("a/1.pnm;\nb/1.pnm;1\nb/2.pnm;1", "line 1: the subject is empty"),
        ("a/1.pnm\nb/1.pnm", "no header row"),
        ("a/1.pnm;0\nb/1.pnm;1\nb/2.pnm;1;left", "line 3"),
    ] {
        let message = described("a/1 b/1", Some(list));
        assert!(message.contains(cause), "{message}");
    }
}
