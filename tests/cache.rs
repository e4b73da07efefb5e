//! The cache only saves time: without it, or with a damaged one, answers are the same.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::support::{Client, Project, finish, shared_cache};

fn serve(project: &Project, cache: &Path) -> Client {
    Client::start(project.command(&["serve"]).env("HORNBOX_CACHE_DIR", cache))
}

fn cached_files(cache: &Path) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir(cache).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|kind| kind != "lock")).collect()
}

#[test]
fn first_starts_may_race_and_damage_is_repaired() {
    let project = Project::new();
    let cache = project.path("../cache");
    let mut servers = [serve(&project, &cache), serve(&project, &cache)];
    assert_eq!(servers[0].request("tools/list", json!({}))["tools"][0]["name"], "query");
    assert!(cached_files(&cache).is_empty(), "the tool list waited for the compiler");
    for server in &mut servers {
        assert_eq!(server.values("X is 6 * 7"), ["42"]);
    }
    drop(servers);

    let files = cached_files(&cache);
    let mut damaged = Vec::new();
    for file in &files {
        let mut bytes = fs::read(file).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        fs::write(file, &bytes).unwrap();
        damaged.push(bytes);
    }
    assert_eq!(serve(&project, &cache).values("X is 6 * 7"), ["42"]);
    let repaired = files.iter().zip(damaged).filter(|(file, bytes)| fs::read(file).unwrap() != *bytes);
    assert_eq!(repaired.count(), 2, "the code and the first image");
}

#[test]
fn a_cache_that_cannot_be_written_is_no_error() {
    let project = Project::new();
    let not_a_folder = project.write("../file", "");
    assert_eq!(serve(&project, &not_a_folder.join("cache")).values("X is 6 * 7"), ["42"]);
}

#[test]
fn the_cache_keeps_to_its_size_and_drops_the_drafts_of_dead_processes() {
    let project = Project::new();
    project.run(&["query", "true"]);
    let cache = project.path("../cache");
    fs::create_dir(&cache).unwrap();
    for file in cached_files(&shared_cache()).iter().filter(|file| !file.to_string_lossy().contains("-project-")) {
        // Another test's draft may have gone meanwhile.
        let _ = fs::hard_link(file, cache.join(file.file_name().unwrap()));
    }
    let file = |name: &str, size: u64| {
        let file = fs::File::create(cache.join(name)).unwrap();
        file.set_len(size).map(|()| file).unwrap()
    };
    let _ = [file("other-project-1.image", 600 << 20), file("dead.draft", 1), file("notes.txt", 600 << 20)];
    let living = file("living.draft", 1);
    living.lock().unwrap();
    let mut query = project.command(&["query", "true"]);
    assert_eq!(finish(query.env("HORNBOX_CACHE_DIR", &cache).env("HORNBOX_CACHE_MB", "500")).code, 0);
    let left =
        ["other-project-1.image", "dead.draft", "notes.txt", "living.draft"].map(|name| cache.join(name).exists());
    assert_eq!(left, [false, false, true, true]);
}
