"""The stand-ins for NVIDIA's tools, typed as courses and their Makefiles type them, and `heddle shell`."""

import json
import sys

from harness import HEDDLE, SharedFolderCase, line_of

PROGRAM = """
#include <cstdio>
#include <cstring>
__global__ void fill(int *out, int shift) { out[threadIdx.x + shift] = 1; } // overruns
__global__ void meet(int *out) { __shared__ int s; s = threadIdx.x; out[threadIdx.x] = s; } // races
__global__ void spin(volatile int *flag) { while (*flag) {} }
int main(int argc, char **argv) {
    const char *bug = argc > 1 ? argv[1] : "";
    int *out, host[32];
    cudaMalloc(&out, sizeof host);
    fill<<<1, 32>>>(out, 0);
    if (!strcmp(bug, "overrun")) fill<<<1, 32>>>(out, 1);
    if (!strcmp(bug, "race")) meet<<<1, 32>>>(out);
    if (!strcmp(bug, "spin")) spin<<<1, 1>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    if (strcmp(bug, "leak")) cudaFree(out);
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    if (!strcmp(bug, "describe")) printf("%s, %d.%d, %zu\\n", p.name, p.major, p.minor, p.totalGlobalMem >> 20);
    return !strcmp(bug, "fail") ? 3 : 0;
}
"""
TOOLS = ["nvidia-smi", "compute-sanitizer", "cuda-memcheck", "nvprof", "nsys", "ncu"]
LAUNCH_ROW = r"fill +app.cu:\d+ +1 +1 +32 +0 +1 / 108 +<1%"
COPY_ROW = r"cudaMemcpy +app.cu:\d+ +1 +device +host +128"


class ToolCase(SharedFolderCase):
    def setUp(self):
        super().setUp()
        if not (self.folder / "app").exists():
            self.assert_status(self.heddle("cc", "--device", "cpu", "-o", "app", self.write("app.cu", PROGRAM)), 0)

    def typed(self, line, *options):
        return self.heddle("exec", "--device", "cpu", *options, "sh", "-c", line)

    def read(self, name):
        return (self.folder / name).read_text()


class Questions(ToolCase):
    def test_each_says_that_it_is_heddle(self):
        for tool in TOOLS:
            for flag in ("--version", "--help"):
                self.assertRegex(self.typed(f"{tool} {flag}").stdout, f"^This is heddle .*, standing in for {tool}")

    def test_nvidia_smi_describes_what_programs_see(self):
        query = "nvidia-smi --query-gpu=name,compute_cap,memory.total --format=csv,noheader,nounits"
        for checks in ("all", "none"):
            first, second = self.typed(f"{query}; ./app describe", "--check", checks).stdout.splitlines()
            self.assertEqual(first, second)
        self.assertRegex(self.typed("nvidia-smi").stdout, r"(?s)This is heddle.*heddle CPU.*CUDA Version: 13\.0")
        self.assertRegex(self.typed("nvidia-smi -q -d MEMORY").stdout, r"Product Name +: heddle CPU")
        listed = self.typed("nvidia-smi -L", "--devices", "2").stdout
        self.assertRegex(listed, r"^(GPU [01]: heddle CPU \(UUID: GPU-\w{8}(-\w{4}){3}-\w{12}\)\n){2}$")
        line = "HEDDLE_DEVICE_MEMORY=1G nvidia-smi -i 1 --query-gpu=index,memory.free,power.draw --format=csv"
        self.assert_prints(
            self.typed(line, "--devices", "2"), "index, memory.free [MiB], power.draw\n1, 1024 MiB, [N/A]\n"
        )

    def test_bad_input_is_named(self):
        self.write("real.ncu-rep", "NVR")
        for line, complaint in [
            ("nvidia-smi --query-gpu=nome --format=csv", "no field `nome`"),
            ("nvidia-smi --query-gpu=name", "needs --format=csv"),
            ("nvidia-smi -i 1", "no device `1`"),
            ("nvidia-smi dmon", "no `dmon`"),
            ("compute-sanitizer --tool memchek ./app", "use memcheck"),
            ("compute-sanitizer --error-exitcode x ./app", "from 0 to 255"),
            ("compute-sanitizer --log-file app ./app", "would overwrite app"),
            ("cuda-memcheck", "no program was named"),
            ("nvprof ./absent", "no program called `./absent`"),
            ("nvprof -f -o app ./app", "would overwrite app"),
            ("nsys export x", "but not `export`"),
            ("nsys stats absent.nsys-rep", "cannot read absent.nsys-rep"),
            ("ncu -i real.ncu-rep", "not a profile that heddle saved"),
            ("ncu -o real ./app", "add --force-overwrite"),
            ("ncu -k 'regex:(' ./app", "not a regular expression"),
        ]:
            with self.subTest(line):
                result = self.typed(line)
                self.assert_status(result, 125)
                self.assertIn(complaint, result.stderr)
        self.assertEqual(self.read("real.ncu-rep"), "NVR")


class Sanitizers(ToolCase):
    def test_flags_pick_the_checks_and_the_status(self):
        for line, checks, status in [
            ("compute-sanitizer ./app overrun", "api, memory, init, race, sync, numeric; found 1 error", 0),
            ("cuda-memcheck --tool memcheck --error-exitcode 7 app overrun", "api, memory; found 1 error", 7),
            ("compute-sanitizer --tool=racecheck --error-exitcode=1 ./app race", "race; found 1 error", 1),
            ("compute-sanitizer --tool synccheck --error-exitcode 1 ./app race", "sync; no findings", 0),
            ("compute-sanitizer --tool initcheck --track-unused-memory yes ./app fail", "init; no findings", 3),
            ("compute-sanitizer --tool memcheck --error-exitcode 1 ./app leak", "api, memory; found 1 warning", 0),
            (
                "cuda-memcheck --tool memcheck --leak-check full --error-exitcode 1 ./app leak",
                "api, memory; found 1 warning",
                1,
            ),
        ]:
            with self.subTest(line):
                result = self.typed(f"{line}; echo $?")
                self.assertEqual(result.stdout, f"{status}\n", result.stderr)
                self.assertIn(f"checks: {checks}\n", result.stderr)
                self.assertEqual(result.stderr.count("ran on the CPU"), 1, result.stderr)
                self.assertEqual(result.status, 66 if "1 error" in checks else 0)

    def test_the_outer_run_has_all_that_a_tool_found(self):
        line = "mkdir -p sub; cd sub; compute-sanitizer --print-limit 5 --log-file log ../app overrun 2>/dev/null"
        line += "; nvprof ../app race"
        result = self.typed(line, "--report", "outer.json", "--report", "outer.html", "--profile")
        self.assert_status(result, 66)
        report = json.loads(self.read("outer.json"))
        found = [(finding["kind"], finding["file"], finding["line"]) for finding in report["findings"]]
        expected = [("out-of-bounds", "// overruns"), ("data-race", "// races")]
        self.assertEqual(found, [(kind, "app.cu", line_of(PROGRAM, marker)) for kind, marker in expected])
        for member in ("launches", "profile_launches"):
            self.assertEqual([launch["count"] for launch in report[member]], [2, 1, 1])
        self.assertEqual(result.stderr.count("error[out-of-bounds]"), 1)
        self.assertRegex(result.stderr, "found 2 errors\n$")
        self.assertRegex(self.read("sub/log"), r"(?s)app.cu:\d+: error\[out-of-bounds\].*found 1 error")

    def test_the_outer_runs_suppressions_and_time_limit_hold(self):
        line = "compute-sanitizer --error-exitcode 1 --print-limit 5 ./app overrun"
        result = self.typed(line, "--suppress", self.write("known", "out-of-bounds app.cu\n"))
        self.assert_status(result, 0)
        self.assertIn("(1 suppressed)", result.stderr)
        self.assertIn("have no effect here: --print-limit\n", result.stderr)
        result = self.typed("cuda-memcheck --tool initcheck ./app spin", "--timeout", "2")
        self.assert_status(result, 124)
        self.assertRegex(result.stderr, "stopped at the time limit\n$")


class Profilers(ToolCase):
    def assert_tables(self, text):
        self.assertRegex(text, LAUNCH_ROW)
        self.assertRegex(text, COPY_ROW)
        self.assertRegex(text, r"app.cu:\d+ +4 / 4 100%")
        self.assertNotRegex(text, r"\d ?[mun]?s\b")

    def test_each_shows_launches_and_copies_and_no_times(self):
        for line in [
            "nvprof --print-gpu-trace ./app 2>&1",
            "nvprof --metrics achieved_occupancy,gld_efficiency --log-file log ./app && cat log",
            "nsys profile -t cuda,nvtx --stats=true --force-overwrite true ./app",
            "nsys nvprof ./app",
            "ncu --set full --import-source yes -k regex:^fi --launch-count 1 ./app",
            "nvprof -o a.nvvp ./app && nvprof -i a.nvvp 2>&1",
            "nsys profile -o b%q{HEDDLE_DEVICE} ./app >/dev/null && nsys stats -r cuda_gpu_sum bcpu.sqlite -f column",
            "nsys stats report1.nsys-rep",
            "for i in 1 2; do ncu -o c ./app race >/dev/null; done; ncu --import c.ncu-rep -k fill",
        ]:
            with self.subTest(line):
                result = self.typed(line, "--check", "none")
                self.assert_status(result, 0)
                self.assert_tables(result.stdout)
                self.assertNotIn("meet", result.stdout)
                self.assertIn("shows no times", result.stdout + result.stderr)

    def test_a_courses_makefile(self):
        makefile = (
            "ARCH := $(shell nvidia-smi --query-gpu=compute_cap --format=csv,noheader | head -n1 | tr -d .)\n"
            "profile: made\n\t/usr/local/cuda/bin/compute-sanitizer ./made\n\tnsys profile --stats=true -o $< ./$<\n"
            "made: app.cu\n\tnvcc -arch=sm_$(ARCH) -o $@ $<\n"
        )
        (self.folder / "Makefile").write_text(makefile)
        result = self.heddle("exec", "--device", "cpu", "make")
        self.assert_status(result, 0)
        self.assertIn("-arch=sm_80", result.stdout)
        self.assert_tables(result.stdout)
        self.assertEqual(result.stderr.count("; no findings"), 2, result.stderr)


class Shell(ToolCase):
    def shell(self, script, *options, name="sh", **env):
        return self.heddle("shell", "--device", "cpu", *options, stdin=script, env={"SHELL": name, **env})

    def test_each_program_has_its_own_closing_line_and_status(self):
        script = (
            "exec 2>&1; ./app overrun; echo =$?; ./app; echo =$?; cuda-memcheck --error-exitcode 9 ./app race; echo =$?"
        )
        result = self.shell(script)
        self.assert_status(result, 0)
        self.assertRegex(
            result.stdout, r"(?s)out-of-bounds.*1 error\n=66\n[^\n]*no findings\n=0\n.*data-race.*1 error\n=9\n$"
        )

    def test_options_reach_the_programs(self):
        result = self.shell("cd /; $OLDPWD/app leak", "--check", "api", "--fail-on", "warning", "--report", "last.json")
        self.assert_status(result, 66)
        self.assertEqual(json.loads(self.read("last.json"))["checks"], ["api"])
        for words, complaint in [
            ("make", "try `heddle exec make`"),
            ("--gdb", "need one program"),
            ("--report a.json --report b.json", "only one"),
        ]:
            result = self.shell("", *words.split())
            self.assert_status(result, 125)
            self.assertIn(complaint, result.stderr)

    def test_python_is_supervised_and_quiet_without_cuda(self):
        self.write(
            "threads.py",
            """
            import ctypes, threading
            threading.Thread(target=lambda: None).start()
            ctypes.CDLL("libcudart.so").cudaFree(ctypes.c_void_p(64))
            """,
        )
        result = self.shell(f"exec 2>&1; {sys.executable} -c 'print(1)'; {sys.executable} threads.py; echo =$?")
        self.assertRegex(result.stdout, r"(?s)^1\nerror\[.*found 1 error\n=66\n$")

    def test_a_users_start_up_file_cannot_hide_the_stand_ins(self):
        self.write("other/nvcc", "#!/bin/sh\necho the other one\n")
        (self.folder / "other/nvcc").chmod(0o755)
        for name in (".bashrc", ".zshrc", ".config/fish/config.fish"):
            self.write(name, 'export PATH="$HOME/other:$PATH"; export OWN=read\n')
        for name in ("bash", "zsh", "fish"):
            with self.subTest(name):
                env = {"SHELL": name, "HOME": self.folder, "XDG_CONFIG_HOME": None, "ZDOTDIR": None, "TERM": "dumb"}
                (self.folder / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
                command = ["script", "-qec", f"{HEDDLE} shell --device cpu", "/dev/null"]
                shown = self.execute(*command, stdin="nvcc --version; echo own-$OWN; exit\n", env=env).stdout
                self.assertRegex(shown, r"(?s)\(heddle\) .*This is heddle.*own-read")
