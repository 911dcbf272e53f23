"""What `cmake --install` leaves, once it is moved. tests/packaging/fresh-debian tries the packages on a new system."""

import os
import shlex
import shutil
import stat
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, ROOT, Case

HOST_PROGRAM = """
    #include <cuda_runtime.h>
    #include <stdio.h>
    int main(void) {
        void *block;
        puts(cudaGetErrorName(cudaMalloc(&block, 4)));
        return cudaFree(block);
    }
"""
OVERRUN = """
    __global__ void fill(int *x) { x[threadIdx.x] = 1; }
    int main() { int *x; cudaMalloc(&x, 16); fill<<<1, 5>>>(x); return cudaFree(x); }
"""


@unittest.skipUnless(shutil.which("cmake") and (BUILD / "cmake_install.cmake").exists(), "needs CMake's build folder")
class Installed(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.staging, cls.prefix = cls.cache.resolve() / "staging", cls.cache.resolve() / "moved"
        manifest = BUILD / "install_manifest.txt"  # it may be the record of a real installation
        record = manifest.read_bytes() if manifest.exists() else None
        words = ["cmake", "--install", BUILD, "--prefix", cls.staging]
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL, umask=0o077)
        manifest.write_bytes(record) if record else manifest.unlink()
        cls.staging.rename(cls.prefix)
        cls.entries = list(cls.prefix.rglob("*"))

    def test_shared_folders_get_only_what_is_called_heddle(self):
        names = [str(path.relative_to(self.prefix)) for path in self.entries if not path.is_dir()]
        self.assertIn("bin/heddle", names)
        self.assertIn("share/man/man1/heddle.1", names)
        self.assertEqual([name for name in names if "heddle" not in name], [])
        self.assertFalse((self.prefix / "include").exists())
        self.assertEqual(sorted(os.listdir(self.prefix / "lib")), ["cmake", "heddle", "pkgconfig"])

    def test_nothing_is_left_from_the_build(self):
        unwanted = [".*", "*.o", "*.pch", "*.pyc", "test_*", "*fuzz*", "CMake*", "libheddle_[!s]*.a"]
        self.assertEqual([path for path in self.entries if any(path.match(pattern) for pattern in unwanted)], [])
        is_debug = "CMAKE_BUILD_TYPE:STRING=Debug\n" in (BUILD / "CMakeCache.txt").read_text()
        folders = [self.staging] if is_debug else [self.staging, BUILD, ROOT / "src"]
        for path in self.entries:
            if path.is_symlink():
                self.assertTrue(path.exists() and path.resolve().is_relative_to(self.prefix), path)
            elif path.is_file():
                contents = path.read_bytes()
                self.assertEqual([folder for folder in folders if os.fsencode(f"{folder}/") in contents], [], path)

    def test_everyone_may_read_and_only_the_owner_write(self):
        modes = {path: stat.S_IMODE(path.stat().st_mode) for path in self.entries}
        self.assertEqual({path: oct(mode) for path, mode in modes.items() if mode not in (0o644, 0o755)}, {})

    def test_thrust_comes_with_its_licence_and_without_the_closed_headers(self):
        include = self.prefix / "lib/heddle/include"
        if not (include / "thrust").exists():
            self.skipTest("this heddle was built without CCCL")
        self.assertRegex((include / "cccl/LICENSE").read_text(), "Apache")
        closed = [path for path in include.rglob("*") if path.is_file() and b"NVIDIA SOFTWARE LIC" in path.read_bytes()]
        self.assertEqual([path for path in closed if path.name != "LICENSE"], [])

    def test_a_users_first_steps(self):
        before = {path: path.lstat().st_mtime_ns for path in self.entries}
        self.assert_status(self.execute("sh", ROOT / "tests/packaging/use-heddle.sh", self.prefix), 0)
        self.assertEqual({path: path.lstat().st_mtime_ns for path in self.prefix.rglob("*")}, before)

    def test_a_copy_of_the_command_finds_the_home_beside_it(self):
        """pip installs a copy in place of the link."""
        (self.folder / "bin").mkdir()
        (self.folder / "lib").symlink_to(self.prefix / "lib")
        shutil.copy(self.prefix / "bin/heddle", self.folder / "bin")
        result = self.execute(self.folder / "bin/heddle", "exec", "--device", "cpu", "printenv", "CUDA_HOME")
        self.assertEqual(result.stdout, f"{self.folder.resolve()}/lib/heddle/libexec/heddle/toolkit\n")

    def test_the_cmake_package(self):
        project = """
            cmake_minimum_required(VERSION 3.22)
            project(user C CXX)
            find_package(heddle 0.1 REQUIRED)
            set(CMAKE_CUDA_COMPILER ${heddle_NVCC})
            enable_language(CUDA)
            enable_testing()
            add_executable(host host.c)
            add_executable(overrun overrun.cu)
            foreach(program host overrun)
              target_link_libraries(${program} heddle::runtime)
              add_test(NAME ${program} COMMAND heddle::heddle run --device cpu $<TARGET_FILE:${program}>)
            endforeach()
        """
        for name, text in {"CMakeLists.txt": project, "host.c": HOST_PROGRAM, "overrun.cu": OVERRUN}.items():
            self.write(name, text)
        self.assert_status(self.execute("cmake", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.prefix}"), 0)
        self.assert_status(self.execute("cmake", "--build", "out"), 0)
        self.assert_prints(self.execute("out/host", env={"HEDDLE_DEVICE": "cpu"}), "cudaSuccess\n")
        tested = self.execute("ctest", "--test-dir", "out", "--output-on-failure").stdout
        self.assertRegex(tested, r"host \.+ +Passed")
        self.assertRegex(tested, r"overrun \.+\*\*\*Failed[^\0]*error\[out-of-bounds\]")

    @unittest.skipUnless(shutil.which("pkg-config"), "pkg-config is not installed")
    def test_the_pkg_config_file(self):
        def ask(*words):
            result = self.execute(
                "pkg-config", *words, "heddle", env={"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}
            )
            self.assert_status(result, 0)
            return shlex.split(result.stdout)

        self.assert_status(self.execute("cc", self.write("host.c", HOST_PROGRAM), *ask("--cflags", "--libs")), 0)
        self.assert_prints(self.execute("./a.out", env={"HEDDLE_DEVICE": "cpu"}), "cudaSuccess\n")
        (nvcc,) = ask("--variable=nvcc")
        self.assertTrue(Path(nvcc).resolve().is_relative_to(self.prefix))
        self.assertIn("heddle", self.execute(nvcc, "--version").stdout)
