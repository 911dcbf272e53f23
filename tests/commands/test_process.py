"""The runtime inside a process that forks, loads libraries, handles signals or runs under a sanitizer."""

import signal
from pathlib import Path

from harness import SharedFolderCase, line_of

PROGRAMS = Path(__file__).resolve().parent / "runtime"
PROCESS = PROGRAMS / "process.cu"
THREADS_OUTPUT = "." * 48 + "\n48 launches, 0 wrong\n"


def line(name, marker):
    return line_of((PROGRAMS / name).read_text(), marker)


class Process(SharedFolderCase):
    def assert_clean(self, mode, output):
        for checks in ["all", "none"]:
            with self.subTest(checks):
                self.assert_prints(self.run_file(PROCESS, "--check", checks, arguments=[mode]), output)

    def test_a_child_has_a_device_only_if_it_was_forked_before_the_first_call(self):
        self.assert_clean("fork", "7 8 20 9")

    def test_the_programs_handler_gets_its_own_faults_and_no_others(self):
        for mode in ["handler first", "handler later"]:
            with self.subTest(mode):
                result = self.run_file(PROCESS, arguments=[mode])
                self.assertEqual(result.stdout, "1 5 1", result.stderr)
                self.assertEqual(result.findings, [("missing-sync", line("process.cu", "// too early"))])

    def test_a_kernels_fault_is_an_error_whatever_the_handler(self):
        self.assert_prints(self.run_file(PROCESS, "--check", "none", arguments=["kernel fault"]), "700")

    def test_a_handler_for_one_fault_runs_once(self):
        result = self.run_file(PROCESS, arguments=["one shot"])
        self.assertEqual((result.status, result.stdout), (128 + signal.SIGSEGV, "once"), result.stderr)

    def test_a_thread_may_block_every_signal(self):
        self.assert_clean("all blocked", "6")

    def test_a_timer_may_interrupt_any_call(self):
        self.assert_clean("timer", "1000 -1")

    def test_static_destructors_use_and_free_device_memory(self):
        self.assert_clean("destructors", "4 4 4 ")


class Libraries(SharedFolderCase):
    def load(self, *steps):
        if not (self.folder / "loader").exists():
            for value in [1, 2]:
                flags = ["-shared", "-Xcompiler", "-fPIC", f"-DVALUE={value}", "-o", f"{value}.so"]
                self.assert_status(self.heddle("cc", "--device", "cpu", PROGRAMS / "plugin.cu", *flags), 0)
            self.assert_status(self.execute("cc", PROGRAMS / "loader.c", "-ldl", "-o", "loader"), 0)
        return self.run_file("./loader", arguments=steps)

    def test_libraries_come_and_go(self):
        steps = "./1.so close ./2.so compute close ./1.so compute ./2.so compute close ./2.so compute"
        self.assert_prints(result := self.load(*steps.split()), "2 1 2 2 ")
        self.assertEqual(result.findings, [], result.stderr)

    def test_each_library_has_its_own_lines(self):
        result = self.load("./1.so", "leak", "close", "./2.so", "leak")
        self.assertEqual(result.findings, [("leak", line("plugin.cu", name)) for name in ["// first", "// second"]])

    def test_an_exit_handler_that_is_older_than_the_runtime_may_free(self):
        self.assert_prints(result := self.load("./1.so", "keep"), "")
        self.assertEqual(result.findings, [], result.stderr)

    def test_a_later_handler_gets_only_real_faults_and_may_pass_them_on(self):
        result = self.load("./1.so", "compute", "handler", "./2.so", "compute", "crash")
        self.assertEqual((result.status, result.stdout), (128 + signal.SIGSEGV, "1 2 handler "), result.stderr)


class Sanitizers(SharedFolderCase):
    def require(self, sanitizer):
        self.write("empty.c", "int main(void) { return 0; }")
        if "libclang_rt" in self.heddle("cc", "--device", "cpu", f"-fsanitize={sanitizer}", "empty.c").stderr:
            self.skipTest("clang's sanitizers are not installed (libclang-rt-19-dev)")

    def assert_threads_are_clean(self, *flags):
        for checks in ["all", "none"]:
            with self.subTest(checks):
                result = self.run_file(PROGRAMS / "threads.cu", "--check", checks, *flags)
                self.assert_prints(result, THREADS_OUTPUT)
                self.assertNotIn("Sanitizer", result.stderr)

    def test_address_sanitizer_is_silent_about_a_right_program(self):
        self.require("address")
        self.assert_threads_are_clean("-fsanitize=address,undefined")

    def test_address_sanitizer_and_heddle_each_find_their_own(self):
        self.require("address")
        flags = ["-Xcompiler", "-fsanitize=address"]
        result = self.run_file(PROCESS, *flags, arguments=["host overrun"])
        self.assertIn("AddressSanitizer: heap-buffer-overflow", result.stderr)
        result = self.run_file(PROCESS, *flags, arguments=["handler later"])
        self.assertEqual(result.findings, [("missing-sync", line("process.cu", "// too early"))], result.stderr)
        self.assert_prints(self.run_file(PROCESS, *flags, "--check", "none", arguments=["kernel fault"]), "700")

    def test_thread_sanitizer_is_silent_about_a_right_program(self):
        self.require("thread")
        self.assert_threads_are_clean("-fsanitize=thread")

    def test_thread_sanitizer_finds_a_race_with_a_host_function(self):
        self.require("thread")
        source = """
            int shared;
            int main() {
                cudaLaunchHostFunc(0, [](void *) { shared = 1; }, nullptr);
                shared = 2;
                cudaDeviceSynchronize();
            }
        """
        self.assertIn("ThreadSanitizer: data race", self.run_source(source, "-fsanitize=thread").stderr)
