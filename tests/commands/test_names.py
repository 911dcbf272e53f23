"""Every documented name exists, and one that heddle lacks is refused when it is called."""

from pathlib import Path

from clients import ClientCase
from harness import Case, line_of

PROGRAMS = Path(__file__).resolve().parent / "runtime"


class FromC(Case):
    def test_the_calls_that_frameworks_make(self):
        self.assert_prints(result := self.run_file(PROGRAMS / "later_calls.cu", "-lcuda"), "0 wrong\n")
        self.assertEqual(result.findings, [], result.stderr)

    def test_an_unloaded_module_is_freed(self):
        result = self.run_file(PROGRAMS / "unloading.cu", "-lcuda", env={"MALLOC_PERTURB_": 85})
        self.assert_prints(result, "0 wrong\n")
        self.assertEqual(result.findings, [], result.stderr)

    def test_virtual_memory(self):
        program = PROGRAMS / "virtual_memory.cu"
        self.assert_prints(result := self.run_file(program, "-lcuda"), "0 wrong\n")
        self.assertEqual(result.findings, [], result.stderr)
        for mistake, kind, mark in [
            ("beyond", "out-of-bounds", "// beyond"),
            ("freed", "use-after-free", "// unwritten"),
            ("unwritten", "uninitialized-read", "// unwritten"),
        ]:
            result = self.run_file(program, "-lcuda", arguments=[mistake])
            self.assertEqual(result.findings, [(kind, line_of(program.read_text(), mark))], result.stderr)

    def test_a_lacking_call_fails_and_is_named_once(self):
        source = """
            #include <cstdio>
            int main() {
                cudaIpcMemHandle_t handle;
                for (int i = 0; i < 2; i++) printf("%s ", cudaGetErrorName(cudaIpcGetMemHandle(&handle, 0))); // here
            }
        """
        result = self.run_source(source)
        self.assert_status(result, 125)
        self.assertEqual(result.stdout, "cudaErrorNotSupported " * 2)
        said = f"program.cu:{line_of(source, '// here')}: cudaIpcGetMemHandle is not supported"
        self.assertEqual(result.stderr.count(said), 1, result.stderr)
        self.assertIn("; it made a call that heddle lacks", result.stderr)

    def test_a_routine_that_cublas_lacks_is_refused_only_when_it_is_called(self):
        source = """
            #include <cstdio>
            #include <hipblas/hipblas.h>
            int main(int count, char **) {
                float a = 3, b = 4, c, s;
                puts("started"), fflush(stdout);
                if (count > 1) cublasSgemm_64(nullptr);
                hipblasSrotg(nullptr, &a, &b, &c, &s);
            }
        """
        result = self.run_source(source, "-lcublas")
        self.assert_status(result, 125)
        self.assertEqual(result.stdout, "started\n")
        self.assertIn("cublasSrotg", result.stderr)

    def test_a_program_with_nccl_runs_until_it_calls_it(self):
        source = """
            #include <cstdio>
            #include <nccl.h>
            int main() {
                ncclComm_t all[1];
                puts("alone"), fflush(stdout);
                if (ncclCommInitAll(all, 1, nullptr) == ncclSuccess) // here
                    ncclAllReduce(nullptr, nullptr, 0, ncclFloat, ncclSum, all[0], 0), puts("together");
            }
        """
        result = self.run_file(self.write("program.cu", source), "-lnccl")
        self.assert_status(result, 125)
        self.assertEqual(result.stdout, "alone\n")
        self.assertIn(f"program.cu:{line_of(source, '// here')}: ncclCommInitAll is not supported", result.stderr)

    def test_hip_has_contexts_and_virtual_memory_and_names_what_it_lacks(self):
        source = """
            #include <hip/hip_runtime.h>
            int main() {
                hipCtx_t context, current;
                hipCtxCreate(&context, 0, 0), hipCtxGetCurrent(&current);
                hipMemAllocationProp properties = {hipMemAllocationTypePinned};
                properties.location = {hipMemLocationTypeDevice, 0};
                hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
                hipMemGenericAllocationHandle_t handle;
                size_t size;
                void *memory;
                unsigned short rows[4];
                hipMemGetAllocationGranularity(&size, &properties, hipMemAllocationGranularityMinimum);
                hipMemAddressReserve(&memory, size, 0, nullptr, 0), hipMemCreate(&handle, size, &properties, 0);
                hipMemMap(memory, size, 0, handle, 0), hipMemSetAccess(memory, size, &access, 1);
                hipMemsetD16Async(memory, 1, 4), hipMemsetD2D16(memory, 4, 2, 1, 2);
                hipMemcpyDtoH(rows, memory, sizeof rows);
                hipIpcMemHandle_t shared;
                printf("%d %d%d%d%d ", context == current, rows[0], rows[1], rows[2], rows[3]);
                puts(hipGetErrorName(hipIpcGetMemHandle(&shared, memory)));
            }
        """
        result = self.run_source(source, name="program.hip")
        self.assertEqual(result.stdout, "1 2121 hipErrorNotSupported\n", result.stderr)
        self.assertIn("hipIpcGetMemHandle is not supported", result.stderr)
        self.assert_status(result, 125)


class FromPython(ClientCase):
    def test_every_name_that_nvidias_bindings_know_exists(self):
        source = """
            import ctypes
            from cuda.bindings import cydriver, cynvrtc, cyruntime, driver

            for table, name in (cyruntime, "libcudart.so.13"), (cynvrtc, "libnvrtc.so.13"), (cydriver, "libcuda.so.1"):
                library, calls = ctypes.CDLL(name), [call for call in table.__pyx_capi__ if call[:2] in ("cu", "nv")]
                print(len(calls) > 25, [call for call in calls if not hasattr(library, call)])
            driver.cuInit(0)
            print(driver.cuIpcGetMemHandle(0)[0].name, driver.cuDeviceGetCount()[1])
        """
        result = self.run_script(source)
        self.assert_clean(result, "True []\n" * 3 + "CUDA_ERROR_NOT_SUPPORTED 1\n")
        self.assertIn(f"script.py:{line_of(source, 'cuIpc')}: cuIpcGetMemHandle is not supported", result.stderr)
        self.assertIn("cuIpcGetMemHandle", str(result.report["unchecked"]))
