//! What a shell line is seen to run and touch, beside real `bash`.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde_json::json;

use super::{replayed, with_example, with_policy};

fn assert_verdicts(project: &crate::support::Project, expected: &[(&str, &[&str])]) {
    for (verdict, lines) in expected {
        let wrong = lines.iter().zip(replayed(project, lines)).filter(|(_, found)| found != verdict);
        assert_eq!(Vec::from_iter(wrong), [], "not {verdict}");
    }
}

#[test]
fn a_command_is_denied_where_it_shows_and_asked_about_where_it_could_hide() {
    let denied = [
        "git push $REMOTE --force",
        "git push --{force,tags}",
        "f() { git push -f; }",
        "echo ${X:-$(git push -f)}",
        "cat <<EOF\n`git push -f`\nEOF",
        "env -S 'git push -f'",
        "sudo -u ci -- nice -n 5 git push -f",
        "find . -name .git -exec git -C {} push -f \\;",
        "ls | xargs -I@ sh -c 'cd @ && git push -f'",
        "ssh -p 22 host git push -f",
        "trap 'git push -f' EXIT",
        "[[ -n $(git push -f) ]]",
        "echo é; ( (git push -f) )",
        "sh -c '((git push -f))'",
    ];
    let asked = [
        "git push \"$A\"",
        "git \"$A\" \"$B\"",
        "bash <(cat x)",
        "ls | xargs git push",
        "git push $'\\x2df'",
        "sh -c \"ls $X\"",
        "find . $MORE",
    ];
    let passed = [
        "git push origin \"topic/$B\"",
        "bash deploy.sh",
        "command -v git",
        "git push origin \"$(cat <<'EOF'\nmain\nEOF\n)\"",
        "echo é; (( $N > 1 ))",
        "find $DIR -name $X",
        "git status # push -f",
        "echo $X > /dev/null",
    ];
    assert_verdicts(&with_example("coding"), &[("deny", &denied), ("ask", &asked), ("pass", &passed)]);
}

#[test]
fn a_file_is_known_however_the_line_reaches_it() {
    let project = with_example("coding");
    project.write("migrations/1.sql", "");
    project.write("src/a.sql", "");
    symlink("migrations/new.sql", project.path("dangling")).unwrap();
    let denied = [
        "rm -r migrations",
        "rm m*/*.sql",
        "echo > dangling",
        "cd src; cd ..; tee migrations/2.sql",
        "cd nowhere; rm migrations/1.sql",
        "mv -t migrations src/a.sql",
        "git -C migrations rm 1.sql",
        "git checkout HEAD migrations/1.sql",
        "git apply <<'EOF'\n--- a/migrations/1.sql\n+++ b/migrations/1.sql\nEOF",
        "cd migrations && curl -O example.com/2.sql",
        "dd if=/dev/zero of=migrations/1.sql",
        "apply_patch <<'EOF'\n*** Delete File: migrations/1.sql\nEOF",
    ];
    let asked = [
        "cd \"$D\" && rm 1.sql",
        "ln -s migrations m && echo > m/1.sql",
        "rm \"$F\"",
        "git rm '*.sql'",
        "find migrations -delete",
        "rm src/$F",
    ];
    let passed = [
        "(cd migrations); rm 1.sql",
        "cd src && rm migrations/1.sql",
        "cp migrations/1.sql src",
        "sed s/a/b/ migrations/1.sql",
        "ls 2>&1",
        "git restore --staged .",
        "find src -name '*.sql' -exec sed -i s/a/b/ {} +",
        "echo > /tmp/out.$$.log",
    ];
    assert_verdicts(&project, &[("deny", &denied), ("ask", &asked), ("pass", &passed)]);
}

#[test]
fn a_search_reads_the_files_that_it_would_look_in() {
    let project = with_policy("deny(C, no) :- reads(C, F), memberchk(F, ['.env', 'keys/a.pem']).");
    [".env", "keys/a.pem", "src/a.rs"].iter().for_each(|file| drop(project.write(file, "")));
    let denied = ["rg KEY", "rg -uu KEY -g '.env*'", "grep -r KEY", "git grep KEY", "git show HEAD:.env"];
    let passed = ["rg KEY src", "rg -g '!keys' KEY", "grep -r --include='*.rs' KEY .", "ls | rg KEY", "git diff main"];
    assert_verdicts(&project, &[("deny", &denied), ("pass", &passed)]);
    let search = |path| super::judged(&project, &super::event("Grep", json!({"pattern": "KEY", "path": path}))).0;
    assert_eq!([".", "keys", "src"].map(search), ["deny", "deny", "pass"]);
}

#[test]
fn a_folder_of_many_files_is_open_below_its_own_name() {
    let project = with_policy(
        r"deny(C, no) :- writes(C, rm, F), \+ sub_atom(F, 0, _, _, 'build/').
          deny(C, no) :- writes(C, 'build/last/kept').
          deny(C, no) :- writes(C, src).
          deny(C, no) :- runs(C, 'deploy.sh', [live]).",
    );
    (0..300).for_each(|number| {
        drop([format!("build/a/{number}"), format!("build/last/{number}")].map(|it| project.write(&it, "")))
    });
    project.write("src/a.rs", "");
    let denied = ["rm -r docs", "mv src old", "bash ./deploy.sh live"];
    assert_verdicts(
        &project,
        &[("deny", &denied), ("ask", &["rm -r build"]), ("pass", &["rm -r build/a && mkdir dist"])],
    );
}

struct Writer(Rng, u32);

impl Writer {
    /// A stand-in, with an argument that no other has.
    fn simple(&mut self) -> String {
        self.1 += 1;
        let program =
            self.0.choice(["mark", "'mark'", "ma\\rk", "./bin/mark", "m\"ar\"k", "A=1 mark", "$MARK"]).unwrap();
        let argument =
            self.0.choice(["N", "'N'", "\"N\"", "N x", "N\"$NOTHING\"", "{N,x}", "N $NOTHING", "N 2>&1"]).unwrap();
        format!(
            "{program} {}",
            argument.replace('N', "@").replace("@OTHI@G", "NOTHING").replace('@', &format!("n{}", self.1))
        )
    }

    fn line(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.simple();
        }
        let forms = [
            "% && %",
            "% ; %",
            "false || %",
            "% | %",
            "( % )",
            "{ % ; }",
            "echo $( % )",
            "echo \"a $( % )\"",
            "cat <( % )",
            "if % ; then % ; fi",
            "for i in 1 2; do % ; done",
            "case a in a) % ;; esac",
            "while % ; do break; done",
            "! { % ; }",
            "f() { % ; }; f",
            "X=$( % )",
            "echo ${NOTHING:-$( % )}",
            "echo $(( $( % ) + 1 ))",
            "{ % ; } & wait",
            "sh -c #",
            "bash -ec #",
            "eval #",
            "echo # | sh",
            "sh <<< #",
            "env A=1 sh -c #",
            "timeout 9 nice -n 1 bash -c #",
            "echo 1 | xargs -n 1 sh -c #",
            "find . -maxdepth 0 -exec sh -c # \\;",
            "( trap # EXIT )",
            "echo #",
            "command eval #",
        ];
        let form = self.0.choice(forms).unwrap();
        let part = |character| match character {
            '%' => self.line(depth - 1),
            '#' => format!("'{}'", self.line(depth - 1).replace('\'', r"'\''")),
            other => other.to_string(),
        };
        form.chars().map(part).collect()
    }
}

#[test]
fn each_command_that_bash_runs_is_seen_or_open() {
    let rounds = std::env::var("HORNBOX_GATE_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap());
    // The comment at a line's end names the one command that the rule is after.
    let project = with_policy(
        "deny(Call, ran) :- argument(Call, command, Line), atomic_list_concat([_, Wanted], ' #wanted ', Line),
                            runs(Call, mark, [Wanted|_]).",
    );
    let stand_in = project.write("bin/mark", "#!/bin/sh\necho \"$1\" >> \"$RAN\"\n");
    fs::set_permissions(stand_in, fs::Permissions::from_mode(0o755)).unwrap();
    let mut cases = Vec::new();
    for seed in 0..rounds {
        let (line, ran) = (Writer(Rng::with_seed(seed), 0).line(1 + seed as u32 % 3), project.write("ran", ""));
        let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
        let mut bash = Command::new("bash");
        bash.args(["-c", &line])
            .current_dir(project.path(""))
            .envs([("PATH", &*path), ("MARK", "mark")])
            .env("RAN", &ran);
        bash.stdin(Stdio::null()).output().unwrap();
        let ran = fs::read_to_string(ran).unwrap();
        cases.extend(BTreeSet::from_iter(ran.lines()).iter().map(|wanted| format!("{line} #wanted {wanted}")));
    }
    let verdicts = replayed(&project, &cases);
    assert_eq!(Vec::from_iter(cases.iter().zip(&verdicts).filter(|(_, verdict)| *verdict == "pass")), []);
    let seen = verdicts.iter().filter(|verdict| *verdict == "deny").count();
    println!("Of {} commands that ran, {seen} were seen, and the others were open.", cases.len());
    assert!(seen > cases.len() / 2);
}
