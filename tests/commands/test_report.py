"""The report, the closing line and the exit status, for each way that a program can end."""

import json
import os
import signal
import stat
from pathlib import Path

from harness import HEDDLE, ROOT, Case, line_of

ENDINGS = """
    #include <cstdio>
    #include <cstdlib>
    #include <string>
    #include <thread>
    #include <unistd.h>
    __global__ void idle() {}
    __global__ void forever(float *x) {
        for (unsigned i = 1; i != 0; i += 2) x[threadIdx.x] += i; // spins
    }
    int main(int, char **argv) {
        std::string how = argv[1];
        float *d;
        cudaMalloc(&d, 128);
        cudaMemset(d, 0, 128);
        for (int i = 0; i < 3; i++) idle<<<dim3(2, 3), 32>>>(); // launches
        if (how == "close") closefrom(3);
        if (argv[2]) cudaFree(d + 1); // bad
        if (how == "crash") *(volatile int *)8 = 1;
        if (how == "abort") abort();
        if (how == "_exit") _exit(3);
        if (how == "thread") std::thread([] { exit(4); }).join();
        if (how == "sleep") for (;;) sleep(100); // sleeps
        if (how == "leak") return 0;
        cudaLaunchAttribute pairs = {cudaLaunchAttributeClusterDimension};
        pairs.val.clusterDim = {2, 1, 1};
        cudaLaunchConfig_t clustered = {2, 32, 0, 0, &pairs, 1};
        if (how == "cluster") cudaLaunchKernelExC(&clustered, (void *)idle, nullptr); // cluster
        if (how == "spin") {
            cudaDeviceSynchronize();
            forever<<<1, 32>>>(d); // hangs
            puts("launched");
            fflush(stdout);
        }
        cudaFree(d);
    }
"""


class Endings(Case):
    def setUp(self):
        super().setUp()
        self.assert_status(self.heddle("cc", "--device", "cpu", "-o", "endings", self.write("e.cu", ENDINGS)), 0)

    def end(self, *arguments, options=()):
        return self.run_file("./endings", *options, arguments=arguments)

    def test_report_of_a_clean_run(self):
        result = self.end("return", options=["--check", "api,race"])
        launch = {"kernel": "idle", "grid": [2, 3, 1], "block": [32, 1, 1], "file": "e.cu", "count": 3}
        expected = {"version": 1, "outcome": "finished", "program_status": 0, "device": "cpu"}
        expected |= {"checks": ["api", "race"], "findings": []}
        expected["launches"] = [launch | {"line": line_of(ENDINGS, "// launches")}]
        self.assertEqual(result.report, expected)
        self.assertRegex(result.stderr, r"\Aheddle: ran on the CPU \(.*\); checks: api, race; no findings\n\Z")

    def test_each_ending_keeps_its_status_and_its_findings(self):
        for how, status in [("crash", 139), ("abort", 134), ("_exit", 3), ("thread", 4), ("close", 0)]:
            with self.subTest(how):
                clean, faulty = self.end(how), self.end(how, "bug")
                self.assertEqual((clean.status, clean.report["outcome"]), (status, "finished"))
                self.assertEqual((faulty.status, faulty.report["outcome"]), (66, "findings"))
                self.assertEqual(faulty.report["program_status"], status)
                self.assertEqual(faulty.findings, [("bad-free", line_of(ENDINGS, "// bad"))])
                self.assertEqual(faulty.report["launches"][0]["count"], 3)

    def test_a_crash_on_the_host_has_a_line(self):
        self.assertIn(f"the host crashed at e.cu:{line_of(ENDINGS, 'volatile')}\n", self.end("crash").stderr)

    def test_fail_on(self):
        for value, status in [("error", 0), ("warning", 66), ("none", 0), ("nan,leak", 66), ("nan", 0), ("leek", 125)]:
            with self.subTest(value):
                self.assert_status(self.end("leak", options=["--fail-on", value]), status)

    def test_time_limit_in_a_kernel(self):
        result = self.end("spin", "bug", options=["--timeout", "5"])
        self.assertEqual((result.status, result.report["outcome"]), (124, "timeout"))
        self.assertIn(f"kernel `forever`, launched at e.cu:{line_of(ENDINGS, '// hangs')}, was running", result.stderr)

    def test_time_limit_on_the_host(self):
        result = self.end("sleep", options=["--timeout", "3"])
        self.assert_status(result, 124)
        self.assertIn(f"while the host was at e.cu:{line_of(ENDINGS, '// sleeps')}", result.stderr)

    def test_interrupt(self):
        child = self.start("./endings", "spin", env={"HEDDLE_REPORT": "report.json"})
        self.assertEqual(child.stdout.readline(), "launched\n")
        child.send_signal(signal.SIGINT)
        self.assert_status(self.finish(child), 130)
        self.assertEqual(json.loads((self.folder / "report.json").read_text())["program_status"], 130)

    def test_an_unsupported_call_is_named(self):
        result = self.end("cluster")
        self.assertEqual((result.status, result.report["outcome"]), (125, "cannot-run"))
        self.assertIn(f"e.cu:{line_of(ENDINGS, '// cluster')}: cudaLaunchKernelExC is not supported", result.stderr)

    def test_alone_it_is_unchecked_unless_the_environment_asks(self):
        alone = self.execute("./endings", "return", "bug")
        self.assertEqual((alone.status, alone.stderr), (0, ""))
        asked = self.execute("./endings", "_exit", "bug", env={"HEDDLE_CHECK": "all", "HEDDLE_REPORT": "r%r.json"})
        self.assert_status(asked, 66)
        self.assertIn("error[bad-free]", asked.stderr)
        self.assertEqual(json.loads((self.folder / "r0.json").read_text())["program_status"], 3)
        self.assert_status(self.execute("./endings", "return", env={"HEDDLE_CHECK": "everything"}), 125)

    def test_reports_that_cannot_be_made(self):
        for path, words in [("r.txt", "the ending picks the format"), ("none/r.json", "cannot write the report")]:
            result = self.heddle("run", "--report", path, "./endings", "--", "return")
            self.assert_status(result, 125)
            self.assertIn(words, result.stderr)


class Saving(Case):
    MERGE = (HEDDLE, "merge", Path(__file__).parent / "reports/version-1/findings.json", "--report")

    def setUp(self):
        super().setUp()
        self.old = self.folder / self.write("out/r.html", "old")

    def assert_kept(self, result, reason):
        self.assert_status(result, 125)
        self.assertIn(f"cannot write the report out/r.html: {reason}", result.stderr)
        self.assertEqual((self.old.read_text(), list(self.old.parent.iterdir())), ("old", [self.old]))

    def test_a_write_that_stops_halfway(self):
        self.assert_kept(self.execute("prlimit", "--fsize=4096", *self.MERGE, "out/r.html"), "File too large")

    def test_a_full_disk(self):
        if self.execute("unshare", "-rm", "mount", "-t", "tmpfs", "none", "out").status:
            self.skipTest("this user cannot mount a file system of its own")
        script = 'mount -t tmpfs -o size=16k none out && echo old >out/r.html && "$@"; echo $? out/*; cat out/r.html'
        result = self.execute("unshare", "-rm", "sh", "-c", script, "sh", *self.MERGE, "out/r.html")
        self.assertTrue(result.stdout.endswith("125 out/r.html\nold\n"), result.stdout)
        self.assertIn("cannot write the report out/r.html: No space left", result.stderr)

    def test_a_folder_that_cannot_be_written(self):
        self.old.parent.chmod(0o555)
        self.addCleanup(self.old.parent.chmod, 0o755)
        without_privilege = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
        self.assert_kept(self.execute(*without_privilege, *self.MERGE, "out/r.html"), "Permission denied")

    def test_a_kill_in_mid_write(self):
        source = """#include <signal.h>
                    #include <sys/syscall.h>
                    #include <unistd.h>
                    ssize_t write(int file, const void *bytes, size_t length) {
                        return syscall(SYS_write, file, bytes, length / 2), raise(SIGKILL);
                    }"""
        self.assert_status(self.execute("cc", "-shared", "-fPIC", self.write("kill.c", source), "-o", "kill.so"), 0)
        env = {"LD_PRELOAD": "./kill.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.assert_status(self.execute(*self.MERGE, "out/r.html", env=env), -signal.SIGKILL)
        self.assertEqual(self.old.read_text(), "old")

    def test_a_link_a_pipe_and_a_private_file_stay_what_they_are(self):
        self.old.chmod(0o600)
        (self.folder / "link.html").symlink_to(self.old)
        os.mkfifo(self.folder / "pipe.json")
        child = self.start(*self.MERGE, "link.html", "--report", "pipe.json")
        self.assertEqual(json.loads((self.folder / "pipe.json").read_text())["outcome"], "findings")
        self.assert_status(self.finish(child), 0)
        self.assertEqual((self.old.read_text()[:9], stat.S_IMODE(self.old.stat().st_mode)), ("<!DOCTYPE", 0o600))


class Wording(Case):
    def test_source_is_quoted_after_a_change_of_directory(self):
        source = '#include <unistd.h>\nint main() { int x = chdir("/"); cudaFree(&x); } // \033[2J\n'
        result = self.run_source(source)
        self.assertIn("cudaFree(&x); } // \ufffd[2J", result.stderr)
        self.assertNotIn("\033", result.stderr)

    def test_the_manual_holds_what_explain_says(self):
        manual = (ROOT / "docs/findings.md").read_text(encoding="utf-8")
        sections = manual.split("\n## ")[1:]
        self.assertEqual(len(sections), 23)
        for section in sections:
            self.assert_prints(self.heddle("explain", section.split()[0]), section)
