"""Writes each instruction that the tests know as a seed: instruction_seeds.py FOLDER"""

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "instructions"))
import compound
import table


def statements(number, form):
    """On the registers that ptx.c declares."""
    letters = [table.KINDS[letter][1] for letter in form.signature.replace("=", "")]
    names = [f"{letter}{(number + i) % 3 % 2}" for i, letter in enumerate(letters)]
    return f"//{number % 8}\n" + re.sub(r"%(\d)", lambda operand: names[int(operand[1])], form.assembly())


for number, form in enumerate([*table.FORMS, *(form for form, _ in compound.MEANINGS)]):
    Path(sys.argv[1], f"instruction-{number}").write_text(statements(number, form))
