"""Runs seeded random kernels through heddle, and compares their results with a scalar reference's.

Each kernel runs unchecked and with every check. Exits with 1 if any result differs or anything is found.
On a GPU, a kernel that plain nvcc gets wrong, though right with -G, is listed and counted apart, and is no failure.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import kernels

HERE = Path(__file__).resolve().parent
KERNELS_PER_PROGRAM = 25
SECONDS_PER_PROGRAM = {"cpu": 3600, "gpu": 60}
UNDEFINED = "masks"  # the buffer that the reference cannot speak for: the first run, which is unchecked, does
DIFFERS = "differs in"
TIERS = ["00110102", "21110011", "1111111011111111"]  # HEDDLE_HASTY in each turn: unchecked, checked and plain


class IllDefined(Exception):
    """A fault of the generator's."""


@dataclass
class Mode:
    check: str
    settings: dict

    def __str__(self):
        return " ".join([*(f"{name}={value}" for name, value in self.settings.items()), "--check", self.check])


def processors():
    """The instruction sets that have their own paths in the compiler, as far as this machine can run them."""
    if platform.machine() != "x86_64":
        return ["native"]
    has_avx512 = " avx512bw" in Path("/proc/cpuinfo").read_text()
    return ["native", "x86-64-v3" if has_avx512 else "like-avx512", "x86-64-v2"]


def modes(options, turn):
    """Compiling is most of the cost, so programs take turns at stress, plain mode, processors and optimisation."""
    runs = [Mode("none", {"HEDDLE_STRESS": turn % 2}), Mode("all", {"HEDDLE_STRESS": int(turn % 4 in (1, 2))})]
    if options.device == "cpu":
        runs += [Mode("none", {"HEDDLE_PLAIN": 1})] * (turn % 4 == 3)
        processor = processors()[turn % len(processors())]
        for mode, tiers in zip(runs, TIERS, strict=False):
            tier = tiers[turn % len(tiers)] if options.hasty is None else options.hasty
            mode.settings |= {"HEDDLE_HASTY": tier, "HEDDLE_PROCESSOR": processor}
    return [mode for mode in runs if options.check in (None, mode.check)]


def execute(command, folder, settings=None):
    env = os.environ | {name: str(value) for name, value in (settings or {}).items()}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, errors="replace", check=False)


def reference_lines(folder, *arguments):
    """What kernels.cu prints as plain C++. UBSan, and agreement of two orders of threads, vouch for the generator."""
    compiler = shutil.which("c++") or "clang++-19"
    flags = ["-x", "c++", "-DREFERENCE", "-w", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
    runs = [execute([compiler, *flags, "-I", HERE, "kernels.cu", "-o", "reference"], folder)]
    if not runs[0].returncode:
        runs = [execute([folder / "reference", *arguments], folder, order) for order in ({}, {"BACKWARDS": 1})]
    for run in runs:
        if run.returncode:
            raise IllDefined(f"status {run.returncode} after {len(run.stdout.splitlines())} kernels: {run.stderr}")
    for forwards, backwards in zip(*(run.stdout.splitlines() for run in runs), strict=True):
        if forwards != backwards:
            raise IllDefined(f"{forwards.split()[0]} depends on the order of its threads")
    return runs[0].stdout.splitlines()


def digests_of(line):
    return dict(word.partition("=")[::2] for word in line.split()[1:])


def differences(options, folder, mode, expected):
    """(kernel, what is wrong) for one run. `expected` has digests by kernel, and learns those that it lacks."""
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    command = [options.heddle, "run", "--device", options.device, "--check", mode.check, "--report", report]
    command += ["--timeout", str(SECONDS_PER_PROGRAM[options.device]), "-w", "-I", HERE, "kernels.cu"]
    run = execute(command, folder, mode.settings | {"HEDDLE_CACHE": folder / "cache"})
    findings = json.loads(report.read_text())["findings"] if report.exists() else []
    wrong = [(finding.get("kernel"), f"{finding['kind']}: {finding['message']}") for finding in findings]
    lines = run.stdout.splitlines()
    for number, (kernel, digests) in enumerate(expected.items()):
        if number >= len(lines) or not lines[number].startswith(kernel):
            return [*wrong, (kernel, f"the run ended here with status {run.returncode}: {lines[number:]} {run.stderr}")]
        got = digests_of(lines[number])
        digests.setdefault(UNDEFINED, got.get(UNDEFINED))
        if buffers := [buffer for buffer, digest in digests.items() if got.get(buffer) != digest]:
            wrong.append((kernel, f"{DIFFERS} {', '.join(buffers)}"))
    return wrong or [(None, f"status {run.returncode}: {run.stderr}")] * bool(run.returncode)


def right_with_nvcc(folder, expected, *flags):
    """The kernels that give the reference's results with no heddle at all."""
    build = execute(["nvcc", "-arch=native", "-w", *flags, "-I", HERE, "kernels.cu", "-o", "native"], folder)
    if build.returncode:
        raise RuntimeError(build.stderr)
    run = execute(["timeout", str(SECONDS_PER_PROGRAM["gpu"]), folder / "native"], folder)
    got = {line.split()[0]: digests_of(line) for line in run.stdout.splitlines()}
    return {
        kernel
        for kernel, digests in expected.items()
        if all(got.get(kernel, {}).get(buffer) == digest for buffer, digest in digests.items() if buffer != UNDEFINED)
    }


def miscompiled(folder, expected, suspects):
    """Those of the kernels that nvcc's optimisers get wrong. One that is wrong without them may be ill defined."""
    wrong = suspects - right_with_nvcc(folder, expected) if suspects else set()
    return wrong and wrong & right_with_nvcc(folder, expected, "-G")


def try_program(options, seeds):
    """A line for each problem, and the kernels that are nvcc's fault."""
    with tempfile.TemporaryDirectory(prefix="heddle-random-") as name:
        folder = Path(name)
        (folder / "kernels.cu").write_text(kernels.program(seeds))
        try:
            expected = {line.split()[0]: digests_of(line) for line in reference_lines(folder)}
        except IllDefined as reason:
            return [f"{seeds} in the reference: {reason}"], set()
        for digests in expected.values():
            del digests[UNDEFINED]
        found = [
            (kernel, mode, problem)
            for mode in modes(options, seeds[0] // KERNELS_PER_PROGRAM)
            for kernel, problem in differences(options, folder, mode, expected)
        ]
        suspects = {kernel for kernel, _, problem in found if options.device == "gpu" and problem.startswith(DIFFERS)}
        excused = miscompiled(folder, expected, suspects)
        return [
            f"{kernel or seeds} with {mode}: {problem}"
            for kernel, mode, problem in found
            if not (kernel in excused and problem.startswith(DIFFERS))
        ], excused


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", type=os.path.abspath, default=HERE.parents[1] / "build/bin/heddle", metavar="PATH")
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--check", choices=["none", "all"], help="only the runs with these checks")
    parser.add_argument("--hasty", nargs="?", const="1", help="HEDDLE_HASTY for every kernel; 1 costs least")
    parser.add_argument("--first", type=int, default=0, help="the first seed; kernel k17 has seed 17")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--print", action="store_true", help="print the kernels as a program, and run nothing")
    return parser.parse_args()


def main():
    options = parse_options()
    seeds = range(options.first, options.first + options.count)
    if options.print:
        print(kernels.program(seeds), end="")
        return 0
    programs = [seeds[i : i + KERNELS_PER_PROGRAM] for i in range(0, len(seeds), KERNELS_PER_PROGRAM)]
    done, problems, nvccs = 0, 0, []
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = pool.map(lambda each: try_program(options, each), programs)
        for program, (lines, excused) in zip(programs, outcomes, strict=True):
            done, problems = done + len(program), problems + len(lines)
            nvccs += sorted(excused)
            for line in lines:
                print(line, flush=True)
            print(f"{done} of {len(seeds)}", file=sys.stderr, end="\r" if sys.stderr.isatty() else "\n")
    if nvccs:
        print(f"{len(nvccs)} wrong with plain nvcc too, and right with -G: {', '.join(nvccs)}", file=sys.stderr)
    print(f"{done} kernels on the {options.device}, {problems} problems")
    return int(problems > 0)


if __name__ == "__main__":
    sys.exit(main())
