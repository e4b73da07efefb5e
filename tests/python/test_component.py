"""The component, under Wasmtime with only stock WASI. HORNBOX names the binary."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, ClassVar

from wasmtime import Config, Engine, Store, WasiConfig
from wasmtime.component import Component, Linker

HORNBOX = os.environ["HORNBOX"]
REPOSITORY = Path(__file__).resolve().parents[2]


class Instance:
    """`granted` maps the guest's folders to this machine's."""

    def __init__(self, engine: Engine, component: Component, granted: dict[str, Path]) -> None:
        self.store, wasi, linker = Store(engine), WasiConfig(), Linker(engine)
        for name, folder in granted.items():
            wasi.preopen_dir(str(folder), name, fs_mutable=False)
        self.store.set_wasi(wasi)
        linker.add_wasip2()
        self.exports = linker.instantiate(self.store, component)

    def ask(self, name: str, *texts: str, memory: str | None = None) -> Any:
        function = self.exports.get_func(self.store, name)
        assert function
        return function(self.store, *texts, memory, *([] if name == "check" else [None])).payload


class Components(unittest.TestCase):
    folder: ClassVar[Path]
    engine: ClassVar[Engine]
    component: ClassVar[Component]

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run([HORNBOX, "guest", "--component", cls.folder / "prolog.wasm"], check=True)
        config = Config()
        config.wasm_exceptions = True
        cls.engine = Engine(config)
        cls.component = Component.from_file(cls.engine, str(cls.folder / "prolog.wasm"))

    def instance(self, granted: dict[str, Path] | None = None) -> Instance:
        return Instance(self.engine, self.component, granted or {})

    def from_host(self, program: str, *words: str) -> Any:
        command = [HORNBOX, *words[:1], "--json", "--dir", str(self.folder), "--program", "-", "--", *words[1:]]
        return json.loads(subprocess.run(command, input=program, capture_output=True, text=True).stdout)

    def memory_in(self, folder: str, text: str = "note(c). note(d).") -> Path:
        (self.folder / folder).mkdir(parents=True, exist_ok=True)
        (self.folder / folder / "knowledge.pl").write_text(text)
        return self.folder / folder

    def test_goals_get_the_replies_of_the_host(self) -> None:
        prolog, program = self.instance(), (REPOSITORY / "tests/differential/program.pl").read_text()
        goals = (REPOSITORY / "tests/differential/goals.txt").read_text().splitlines()
        for goal in [goal for goal in goals if not goal.startswith("%")]:
            host, reply = self.from_host(program, "query", goal), prolog.ask("query", goal, program)
            if "error" in host:
                found = [reply.kind, reply.message.split("\nHint (")[0]]
                self.assertEqual(found, [host["error"]["kind"], host["error"]["message"]], goal)
            else:
                values = [answer.bindings[0].value if answer.bindings else None for answer in reply.answers]
                self.assertEqual(
                    [reply.status, values], [host["status"], [it.get("X") for it in host["answers"]]], goal
                )

    def test_explain_and_check_say_what_the_host_says(self) -> None:
        prolog, policy = self.instance(), (REPOSITORY / "examples/eligibility.pl").read_text() + "age(bea, 3)."
        explained = self.from_host(policy, "explain", "eligible(chen)")["explanation"]
        self.assertEqual(prolog.ask("explain", "eligible(chen)", policy).explanation, explained)
        violations = [vars(violation) for violation in prolog.ask("check", policy).violations]
        self.assertEqual(violations, self.from_host(policy, "check")["violations"])

    def test_nothing_lasts_from_one_call_to_the_next(self) -> None:
        prolog = self.instance({"/memories/music": self.memory_in("music")})
        self.assertEqual(prolog.ask("query", "note(d), write(é)", "", memory="music").output, "é")
        self.assertEqual(prolog.ask("query", "music:note(c)", "", memory="music").status, "true")
        self.assertIn("Hint (goal)", prolog.ask("query", 'note("d")', "", memory="music").warnings[0])
        self.assertIn("\\+ note(d)", prolog.ask("query", "not note(d)", "").message)
        # Each turn takes megabytes, so that the time limit is far away on a busy machine too.
        greedy = "deep(Kept) :- functor(Wide, f, 1000000), deep([Wide|Kept]), Kept \\== []."
        self.assertEqual(prolog.ask("query", "deep([])", greedy).kind, "memory_limit")
        self.assertEqual(prolog.ask("query", "note(_)", "").kind, "unknown_predicate")
        self.assertIn("must grant", prolog.ask("query", "true", "", memory="absent").message)

    def test_a_memory_is_found_in_whichever_folder_is_granted(self) -> None:
        own = self.memory_in("project/.hornbox/memories/music")
        for folder in [own, own.parent, own.parents[2]]:
            for name in [str(folder), f"{folder}/"]:
                reply = self.instance({name: folder}).ask("query", "note(d)", "", memory="music")
                self.assertEqual(vars(reply).get("status"), "true", vars(reply))
        both = self.instance({"/a/music": own, "/b/music": self.memory_in("other")})
        self.assertIn("Grant only one", both.ask("query", "note(d)", "", memory="music").message)

    def test_it_comes_booted_with_descriptions_and_fresh_random_numbers(self) -> None:
        def value(goal: str) -> str:
            return str(self.instance().ask("query", goal, "").answers[0].bindings[0].value)

        self.assertEqual(value("statistics(process_epoch, X)"), value("statistics(process_epoch, X)"))
        self.assertNotEqual(value("random(X)"), value("random(X)"))
        section = (self.folder / "prolog.wasm").read_bytes().rsplit(b"package-docs\x01", 1)[1]
        exports = json.loads(section)["worlds"]["root"]["func_exports"]
        self.assertEqual({name for name in exports if exports[name]["docs"]}, {"query", "explain", "decide", "check"})
