"""`hornbox repl` through a pseudo-terminal. HORNBOX names the binary."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import pexpect

HORNBOX = os.environ["HORNBOX"]
UP = "\x1b[A"


class Repl(unittest.TestCase):
    def setUp(self) -> None:
        self.project = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.project / ".hornbox").mkdir()
        self.start()

    def start(self) -> None:
        env = {**os.environ, "TERM": "xterm"}
        self.terminal = pexpect.spawn(HORNBOX, ["repl"], cwd=str(self.project), env=env, encoding="utf-8", timeout=120)
        self.addCleanup(self.terminal.close)
        self.terminal.expect_exact("?- ")

    def press(self, keys: str, *shown: str) -> None:
        self.terminal.send(keys)
        for text in shown:
            self.terminal.expect_exact(text)

    def enter(self, text: str, *shown: str) -> None:
        self.press(text + "\r", *shown, "?- ")

    def test_a_semicolon_asks_for_the_next_answer(self) -> None:
        self.press("between(1, inf, X).\r", "X = 1 ")
        self.press(";", ";", "X = 2 ")
        self.enter("", ".")
        self.press("member(X, [é, b]), X \\== b.\r", "X = é ")
        self.press(";", "false.", "?- ")

    def test_a_goal_may_have_several_lines_and_an_error_ends_nothing(self) -> None:
        self.enter("X is 6 *\r7. % why not", "X = 42.")
        self.enter("foo(.", "Syntax error")
        self.enter("X is 1 + 1\r", "X = 2.")
        self.press("halt.\r")
        self.terminal.expect(pexpect.EOF)
        self.assertEqual(self.terminal.wait(), 0)

    def test_ctrl_c_stops_the_goal_and_not_the_toplevel(self) -> None:
        for _ in range(2):
            self.press("X = 1 ; repeat, fail.\r", "X = 1 ")
            self.press(";", ";")
            self.press("\x03", "cancelled", "?- ")
        self.press("half a goal\x03", "?- ")
        self.enter("X is 2 + 2.", "X = 4.")

    def test_commands_remember_load_explain_and_decide(self) -> None:
        (self.project / "a grant.pl").write_text(":- askable(rain).\nwet :- rain.\n")
        self.enter(":remember adult(P) :-\rage(P, A), A >= 18. age(al, 7).", "2 added")
        self.enter("adult(al).", "false.")
        self.enter(":why", "✗ 7>=18")
        self.enter(":load a grant.pl", "Revision 2")
        self.press(":decide wet\r", "rain? ")
        self.enter("yes", "Yes.")
        self.enter(":forget age(al, _)", "1 removed")
        self.enter(":memory nowhere", "no memory named nowhere")
        self.enter(":frobnicate", ":help lists")

    def test_tab_completes_predicates_columns_and_commands(self) -> None:
        (self.project / "claim.csv").write_text("employee,amount\nal,30\n")
        self.enter(":lo\tcla\t", "1 added")
        self.enter("cla\t{am\tX}.", "X = 30.")
        self.enter("atom_leng\t(abc, X).", "X = 3.")
        self.enter("sum_li\t([1, 2], X).", "X = 3.")

    def test_the_history_lasts_until_a_purge(self) -> None:
        self.enter(":remember secret(e42).", "1 added")
        self.enter("X is 6 *\r7.", "X = 42.")
        self.press("\x04")
        self.terminal.expect(pexpect.EOF)
        self.start()
        self.enter(UP, "X = 42.")
        subprocess.run([HORNBOX, "purge", "--mentioning", "e42", "--yes"], cwd=self.project, capture_output=True)
        self.enter("true.", "true.")
        self.start()
        self.press(UP * 9 + "\r", "\n")
        self.assertEqual(self.terminal.expect_exact(["true.", "added"]), 0)

    def test_lines_that_are_typed_ahead_all_count(self) -> None:
        self.press(":remember k(1).\r:remember k(2).\r", "Revision 1", "Revision 2")

    def test_a_script_runs_nothing_that_is_in_a_comment_or_meant_for_another_memory(self) -> None:
        script = ':remember k(1).\n/* Off.\n\n:forget k(_).\n*/\nX = "a.\nb", Y = 0\'%.\n'
        script += ":memory none\n:forget k(_)\n"
        done = subprocess.run([HORNBOX, "repl"], cwd=self.project, input=script, capture_output=True, text=True)
        self.assertIn("Y = 37", done.stdout)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(subprocess.check_output([HORNBOX, "query", "k(X)"], cwd=self.project, text=True), "X = 1.\n")

    def test_goals_can_come_from_a_pipe(self) -> None:
        script = "% Two facts.\n:remember n(1). n(2).\nn(X), % see 2.\n  X > 0.\nn('3%')"
        done = subprocess.run([HORNBOX, "repl"], cwd=self.project, input=script, capture_output=True, text=True)
        self.assertEqual(done.stdout.splitlines()[1:], ["X = 1 ;", "X = 2.", "false."])
