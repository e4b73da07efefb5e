"""Random money rules give what Python's `decimal` gives. HORNBOX names the binary."""

import decimal
import json
import os
import random
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

HORNBOX = os.environ["HORNBOX"]
MODES = {
    "half_up": decimal.ROUND_HALF_UP,
    "half_even": decimal.ROUND_HALF_EVEN,
    "up": decimal.ROUND_UP,
    "down": decimal.ROUND_DOWN,
}
INVOICES, RULES = 40, 25


@dataclass
class Rule:
    """Sums an invoice's lines, applies a rate and a fee, divides, rounds and caps."""

    rate: Decimal
    fee: Decimal
    divisor: int
    places: int
    mode: str
    cap: Decimal

    def due(self, lines: list[Decimal]) -> Decimal:
        with decimal.localcontext(prec=60):
            unrounded = (sum(lines) * self.rate + self.fee) / self.divisor
        return min(unrounded.quantize(Decimal(1).scaleb(-self.places), MODES[self.mode]), self.cap)

    def clause(self, number: int) -> str:
        return (
            f"due({number}, I, Due) :- invoice{{id: I}}, aggregate_all(sum(A), line{{invoice: I, amount: A}}, Sum), "
            f"rounded((Sum * {self.rate} + {self.fee}) / {self.divisor}, {self.places}, {self.mode}, R), "
            f"Due is min(R, {self.cap}).\n"
        )


class MoneyRules(unittest.TestCase):
    def setUp(self) -> None:
        self.project = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.project / ".hornbox").mkdir()
        self.random = random.Random(22)
        self.invoices = [[self.amount(-500, 20_000) for _ in range(self.random.randint(1, 6))] for _ in range(INVOICES)]
        self.rules = [self.rule() for _ in range(RULES)]

    def amount(self, least: int, most: int) -> Decimal:
        return Decimal(self.random.randint(least, most)).scaleb(-2)

    def rule(self) -> Rule:
        pick = self.random.choice
        rate = Decimal(pick(["0.2", "0.175", "1.2", "0.05", "1.0825", "0.5"]))
        return Rule(
            rate,
            self.amount(0, 300),
            pick([1, 2, 3, 12, 100]),
            pick([0, 2, 2, 3]),
            pick(list(MODES)),
            self.amount(0, 50_000),
        )

    def call(self, *words: str) -> Any:
        done = subprocess.run(
            [HORNBOX, *words, "--json"], cwd=self.project, env=self.env, capture_output=True, text=True
        )
        self.assertLess(done.returncode, 2, done.stdout + done.stderr)
        return json.loads(done.stdout, parse_float=Decimal)

    def load(self, name: str, text: str) -> None:
        (self.project / name).write_text(text, encoding="utf-8")
        self.call("load", name)

    def check(self, asserted_cells: int) -> None:
        self.env = {**os.environ, "HORNBOX_ASSERTED_CELLS": str(asserted_cells)}
        limits = "within(R, I, Limit) :- due(R, I, Due), Due =< Limit.\n"
        self.load("rules.pl", limits + "".join(rule.clause(number) for number, rule in enumerate(self.rules)))
        self.load("invoice.csv", "id\n" + "".join(f"{number}\n" for number in range(INVOICES)))
        rows = (f"{number},{amount}\n" for number, lines in enumerate(self.invoices) for amount in lines)
        self.load("line.csv", "invoice,amount\n" + "".join(rows))

        for number, rule in enumerate(self.rules):
            answers = self.call("query", f"due({number}, _, X)", "--values", "json", "--limit", "100")["answers"]
            self.assertEqual([answer["X"] for answer in answers], [rule.due(lines) for lines in self.invoices], rule)
            invoice = self.random.randrange(INVOICES)
            due = rule.due(self.invoices[invoice])
            for limit, outcome in [(due, "yes"), (due - Decimal("0.001"), "no")]:
                decision = self.call("decide", f"within({number}, {invoice}, {limit})")
                self.assertEqual(decision["outcome"], outcome, (rule, decision))

    def test_on_asserted_tables(self) -> None:
        self.check(asserted_cells=1_000_000)

    def test_on_served_tables(self) -> None:
        self.check(asserted_cells=0)
