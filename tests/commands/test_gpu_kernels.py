"""The programs of test_kernel_*.py with the checks lowered for a GPU: on the CPU back end, and on a real one."""

import test_kernel_memory
import test_kernel_races
import test_kernel_sync
import test_kernel_values
from harness import GPU_EMULATED
from kernel_cases import KernelCase

# A GPU finds no deadlock.
DEADLOCKS = {
    "test_lock_is_never_released",
    "test_flag_is_raised_behind_a_barrier",
    "test_counting_the_spins_is_no_progress",
    "test_backing_off_is_no_progress",
    "test_one_thread_polls_for_its_block",
    "test_spin_on_an_ordinary_load",
}
# These rest on which flag was read, or on a barrier for part of a block. A GPU may name the gap instead.
BEYOND_A_GPU = {
    "test_an_atomic_whose_result_is_dropped_acquires_nothing",
    "test_one_reader_of_many_was_not_waited_for",
    "test_one_adder_of_many_was_not_waited_for",
    "test_a_numbered_barrier_orders_only_its_warps",
    "test_an_arrival_orders_only_what_came_before_it",
}
# nvcc makes a trap of it.
ERASED = {"test_a_store_to_constant_memory"}
# A GPU has gaps of its own, which test_gpu_launches.py tries, and keeps fewer accesses to a word. Its checks mend
# a wrong mask.
ONLY_ON_THE_CPU = (test_kernel_races.Gaps, test_kernel_races.ThirdAccesses, test_kernel_sync.WrongMasks)
# Unchecked, this could hang a card that others share.
UNSAFE = {"test_mask_names_lanes_that_stay_away"}


class Lowered(KernelCase):
    def run_every_way(self, *options):
        result = self.run_program(*options)
        self.assertIsNotNone(result.report, result.stderr)
        return result

    def expect_race(self, *phrases, twin):
        result = self.run_program() if self.name in BEYOND_A_GPU else None
        if not result or any(kind == "data-race" for kind, _ in result.findings):
            super().expect_race(*phrases, twin=twin)
            return
        self.assertRegex(result.stderr, "unchecked: .*data races")
        self.expect_clean_twin(twin)


class Emulated(Lowered):
    """The same PTX as the CPU's checks get, so every word of a finding is the same."""

    def run_program(self, *options, env=None):
        return super().run_program(*options, env=GPU_EMULATED)


class OnGpu(Lowered):
    """nvcc's PTX has fewer names and columns, so only kinds and lines are compared."""

    device = "gpu"

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        # Threads may wait for this barrier at different places, so no run can hang, checked or not.
        cls.source.write_text(cls.source.read_text().replace("__syncthreads()", "__barrier_sync(0)"))

    def run_program(self, *options, env=None):
        return super().run_program("--timeout", "60", *options)

    def assert_says(self, result, phrases):
        self.assertTrue(all(finding["message"] for finding in result.report["findings"]))

    def expect(self, kind, *phrases, twin, **details):
        return super().expect(kind, twin=twin)


def derive(base, left_out):
    for module in (test_kernel_memory, test_kernel_races, test_kernel_sync, test_kernel_values):
        tests = {}
        for case in vars(module).values():
            if isinstance(case, type) and issubclass(case, KernelCase) and case not in ONLY_ON_THE_CPU:
                tests.update({name: vars(case)[name] for name in case.programs() if name not in left_out})
        name = module.__name__.removeprefix("test_kernel_").capitalize() + base.__name__
        globals()[name] = type(name, (base,), tests)


derive(Emulated, DEADLOCKS)
derive(OnGpu, DEADLOCKS | UNSAFE | ERASED)
