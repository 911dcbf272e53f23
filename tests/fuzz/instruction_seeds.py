"""Writes a small kernel for each instruction that the tests know, as seeds: instruction_seeds.py FOLDER"""

import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "instructions"))
import compound
import table

TYPES = {"h": "b16", "r": "b32", "l": "b64", "f": "f32", "d": "f64"}


def kernel(number, form):
    types = [TYPES[table.KINDS[letter][1]] for letter in form.signature.replace("=", "")]
    lines = [f"//{number % 8}", ".entry k(.param .u64 data) {", ".reg .b64 at;", "ld.param.u64 at, [data];"]
    lines += [f".reg .{type} v{i}; ld.{type} v{i}, [at+{8 * i}];" for i, type in enumerate(types)]
    lines += [re.sub(r"%(\d)", r"v\1", form.assembly()), f"st.{types[0]} [at], v0;", "}\n"]
    return "\n".join(lines)


for number, form in enumerate([*table.FORMS, *(form for form, _ in compound.MEANINGS)]):
    Path(sys.argv[1], f"instruction-{number}").write_text(kernel(number, form))
