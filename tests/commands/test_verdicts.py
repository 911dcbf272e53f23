"""The closing line and the exit status say what was not checked, and a finding that they count has been shown."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import unittest
import xml.etree.ElementTree as ET
from pathlib import Path

from harness import BUILD, HEDDLE, SharedFolderCase

PROGRAM = """
    #include <csignal>
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    #include <unistd.h>
    __global__ void fill(int *v) { v[threadIdx.x] = 1; }
    void hold(void *) { pause(); }
    int main(int, char **argv) {
        auto wants = [&](const char *word) { return strstr(argv[1], word) != nullptr; };
        int *v, host[8];
        if (wants("reopen")) freopen("/dev/null", "w", stderr);
        cudaMalloc(&v, sizeof host);
        if (wants("queued")) cudaLaunchHostFunc(0, hold, nullptr);
        fill<<<1, wants("overrun") ? 9 : 8>>>(v);
        if (!wants("queued")) cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
        if (!wants("queued") && !wants("kept")) cudaFree(v);
        if (wants("_exit")) _exit(0);
        if (wants("exec")) execlp("true", "true", nullptr);
        if (wants("kill")) raise(SIGKILL);
        if (wants("wait")) printf("%d\\n", getpid()), fflush(stdout), sleep(100);
    }
    """
FOREIGN = """
    __global__ void fill(int *v) { v[threadIdx.x] = 1; }
    extern "C" void work() { int *v = 0; cudaMalloc(&v, 4); fill<<<1, 32>>>(v); cudaDeviceSynchronize(); }
    int main() { work(); }
    """


class VerdictCase(SharedFolderCase):
    def setUp(self):
        super().setUp()
        if not (self.folder / "p").exists():
            self.assert_status(self.heddle("cc", "--device", "cpu", self.write("p.cu", PROGRAM), "-o", "p"), 0)

    def shell(self, command, *options):
        result = self.heddle("exec", "--device", "cpu", "--report", "r.json", *options, "sh", "-c", command)
        result.report = json.loads((self.folder / "r.json").read_text())
        return result

    def assert_gap(self, result, words):
        (gap,) = result.report["unchecked"]
        self.assertIn(words, gap["message"])
        self.assertIn(f"unchecked: {gap['message']}", result.stderr.splitlines()[-1])
        self.assertNotIn("no findings", result.stderr)


class AbruptEnds(VerdictCase):
    def test_work_that_was_still_queued_is_a_gap(self):
        for ending in ("_exit", "exec", "kill"):
            with self.subTest(ending):
                result = self.run_file("./p", "--check", "memory", arguments=[f"queued {ending}"])
                self.assert_gap(result, "1 launch or copy that had not finished")

    def test_live_allocations_are_a_gap_in_the_leak_check(self):
        self.assert_gap(self.run_file("./p", arguments=["kept _exit"]), "leaks")

    def test_with_nothing_left_to_check_there_is_no_gap(self):
        for ending in ("return", "_exit", "exec"):
            with self.subTest(ending):
                result = self.run_file("./p", "--fail-on", "unchecked", arguments=[ending])
                self.assert_status(result, 0)
                self.assertTrue(result.stderr.endswith("; no findings\n"), result.stderr)

    def test_a_program_that_outlasts_the_command_is_a_gap(self):
        result = self.shell("mkfifo id; ./p wait >id 2>/dev/null & head -n 1 id; rm id")
        os.kill(int(result.stdout), signal.SIGKILL)
        self.assert_gap(result, "still running")

    def test_a_run_that_was_cut_short_is_not_called_clean(self):
        result = self.run_file("./p", "--timeout", "1", arguments=["wait"])
        self.assert_status(result, 124)
        self.assertNotIn("no findings", result.stderr)


class FailOnUnchecked(VerdictCase):
    def test_it_is_asked_for_alone_or_in_a_list(self):
        for fail_on, what, status in [
            ("error", "kept _exit", 0),
            ("unchecked", "kept _exit", 66),
            ("warning,unchecked", "kept _exit", 66),
            ("unchecked", "overrun", 66),
            ("leak,unchecked", "overrun", 0),
            ("unchecked", "kept", 0),
        ]:
            with self.subTest(fail_on=fail_on, what=what):
                self.assert_status(self.run_file("./p", "--fail-on", fail_on, arguments=[what]), status)

    def test_merge_and_junit_follow_it(self):
        self.run_file("./p", arguments=["kept _exit"])
        for fail_on, status, failures in [("error", 0, []), ("unchecked", 66, ["unchecked"])]:
            self.assert_status(self.heddle("merge", "report.json", "--fail-on", fail_on, "--report", "m.xml"), status)
            self.assertEqual([f.get("type") for f in ET.parse(self.folder / "m.xml").iter("failure")], failures)


class CountedFindingsAreShown(VerdictCase):
    def test_once_wherever_standard_error_goes(self):
        piped = [f"2>&1 | {reader}" for reader in ("cat >/dev/null", "cat >&2", "tee log >&2", "tail -n 0 >&2")]
        for command in ("", "2>/dev/null", "2>&-", "2>log", "2>log; ./p overrun 2>log", *piped):
            with self.subTest(command):
                result = self.shell(f"./p overrun {command}")
                self.assert_status(result, 66)
                self.assertEqual(result.stderr.count("error[out-of-bounds]"), 1, result.stderr)
                self.assertEqual(result.stderr.count("v[threadIdx.x] = 1;"), 1)

    def test_when_a_tool_clears_the_environment(self):
        result = self.shell('./p right; env -i PATH="$PATH" HEDDLE_CACHE="$HEDDLE_CACHE" ./p overrun')
        self.assert_status(result, 66)
        self.assertEqual(result.stderr.count("error[out-of-bounds]"), 1, result.stderr)

    def test_when_the_program_itself_reopens_it(self):
        result = self.run_file("./p", arguments=["reopen overrun"])
        self.assertEqual(result.stderr.count("error[out-of-bounds]"), 1, result.stderr)


class NothingOutlivesAStoppedRun(VerdictCase):
    def test_whatever_the_signal(self):
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            for words in (
                ["exec", "sh", "-c", "setsid ./p wait; true"],
                ["run", "/bin/sh", "--", "-c", "./p wait; true"],
            ):
                with self.subTest(signal=number.name, command=words[0]):
                    child = self.start(HEDDLE, words[0], "--device", "cpu", *words[1:])
                    program = int(child.stdout.readline())
                    child.send_signal(number)
                    self.finish(child, seconds=60)  # its pipes stay open as long as the program runs
                    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                        while Path(f"/proc/{program}/stat").read_text().split()[2] == "R":  # it is exiting
                            time.sleep(0.01)
                        self.assertIn(Path(f"/proc/{program}/stat").read_text().split()[2], "ZX")


@unittest.skipUnless(shutil.which("nvcc"), "nvcc is not on the PATH")
class NvidiasOwnRuntime(VerdictCase):
    def nvcc(self, output, *flags):
        if not (self.folder / output).exists():
            subprocess.run(["nvcc", self.write("f.cu", FOREIGN), *flags, "-o", output], cwd=self.folder, check=True)
        return f"./{output}"

    def test_a_program_cannot_be_run(self):
        program = self.nvcc("foreign")
        for result in (self.run_file(program), self.shell(f"{program}; true"), self.shell(f"./p right; {program}")):
            self.assert_status(result, 125)
            self.assert_gap(result, "the kernels of foreign")

    def test_a_library_is_a_gap_and_alone_cannot_be_run(self):
        library = self.nvcc("libforeign.so", "-shared", "-Xcompiler", "-fPIC")
        call = f"{sys.executable} -c 'import ctypes; ctypes.CDLL(\"{library}\").work()'"
        for command, status in [(call, 125), (f"./p right; {call}", 0)]:
            result = self.shell(command)
            self.assert_status(result, status)
            self.assert_gap(result, "the kernels of libforeign.so")

    def test_a_library_that_a_checked_program_links_is_a_gap(self):
        library = self.folder / self.nvcc("libforeign.so", "-shared", "-Xcompiler", "-fPIC")
        source = 'extern "C" void work();\n__global__ void k() {}\nint main() { k<<<1, 1>>>(); work(); }'
        result = self.run_source(source, library)
        self.assert_status(result, 0)
        self.assert_gap(result, "the kernels of libforeign.so")


class DriverBesideAnotherRuntime(VerdictCase):
    def test_it_calls_no_function_that_the_other_has_too(self):
        needed = self.execute("nm", "-Du", BUILD / "lib/heddle/libcuda.so.1").stdout.split()
        self.assertIn("heddle_launch", needed)
        self.assertEqual([name for name in needed if name.startswith("cuda")], [])


class LaterArchitectures(VerdictCase):
    SOURCE = """
        __global__ void set(int *v) {
        #if CONDITION
            *v = 2;
        #else
            *v = 1;
        #endif
        }
        int main() {
            int *v, value;
            cudaMalloc(&v, 4);
            set<<<1, 1>>>(v);
            cudaMemcpy(&value, v, 4, cudaMemcpyDeviceToHost);
            return value - 1 + cudaFree(v);
        }
        """

    def test_code_that_only_they_have_is_a_gap(self):
        for condition, flag in [
            ("__CUDA_ARCH__ >= 900", "-gencode=arch=compute_100,code=sm_100"),
            ("defined(__CUDA_ARCH_FEAT_SM100_ALL)", "-arch=sm_100a"),
        ]:
            with self.subTest(condition):
                source = self.write("arch.cu", self.SOURCE.replace("CONDITION", condition))
                self.assert_status(self.heddle("cc", "--device", "cpu", flag, source, "-o", "arch"), 0)
                self.assert_gap(self.run_file("./arch"), "sm_100 at arch.cu:3")

    def test_a_condition_that_gives_the_same_code_is_none(self):
        result = self.run_source(self.SOURCE.replace("CONDITION", "__CUDA_ARCH__ < 600"), "-arch=sm_100")
        self.assertRegex(result.stderr, r"\Aheddle: ran on .*; no findings\n\Z")


class AfterAnError(SharedFolderCase):
    def test_holes_that_an_error_hides_are_named_once_they_are_read(self):
        source = """
            __global__ void fill(int *v) { v[threadIdx.x + 8] = 1; }
            int main(int argc, char **) {
                int *v, host[16];
                cudaMalloc(&v, sizeof host);
                fill<<<1, 16>>>(v);
                if (argc > 1) cudaMemset(v, 0, sizeof host);
                cudaMemcpy(host, v, sizeof host, cudaMemcpyDeviceToHost);
                return cudaFree(v);
            }
        """
        result = self.run_source(source)
        self.assertEqual(result.findings, [("out-of-bounds", 1)])
        self.assertIn("unchecked: unwritten bytes of `v` after the error in kernel `fill`", result.stderr)
        self.assertNotIn("unchecked", self.run_source(source, arguments=["cleared"]).stderr)
