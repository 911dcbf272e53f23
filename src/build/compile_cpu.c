/* compile_cpu.c - a source becomes an object through clang, with its kernels inside as PTX text. */
#include "build/architecture.h"
#include "build/build.h"
#include "build/clean_sources.h"
#include "build/dependencies.h"
#include "build/dialect.h"
#include "build/jobs.h"
#include "build/precompiled.h"
#include "build/removed_features.h"
#include "build/search.h"
#include "build/shadows.h"
#include "os/folders.h"
#include "os/i18n.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* nvcc and g++ accept all of this, in silence or with a mild warning. */
static const char lenient_flags[] =
    "-Wno-unknown-cuda-version -Wno-unused-command-line-argument -Wno-unknown-warning-option -Wno-pass-failed "
    "-Wno-ignored-optimization-argument -Wno-vla-cxx-extension -Wno-register -Wno-c++11-narrowing "
    "-Wno-reserved-user-defined-literal -Wno-error=non-pod-varargs -Wno-error=address-of-temporary "
    "-Wno-missing-template-arg-list-after-template-kw -Wno-invalid-source-encoding -Wno-cuda-compat "
    "-Wno-error=return-mismatch -Wno-invalid-constexpr";
/* clang warns of these unasked, in code that works, and nvcc does not. -Wall brings most of them back. */
static const char quiet_flags[] =
    "-Wno-implicit-const-int-float-conversion -Wno-literal-conversion -Wno-literal-range -Wno-absolute-value "
    "-Wno-parentheses -Wno-switch -Wno-empty-body -Wno-format -Wno-string-plus-int -Wno-comment -Wno-c99-designator "
    "-Wno-constant-logical-operand -Wno-pointer-bool-conversion -Wno-tautological-constant-out-of-range-compare "
    "-Wno-xor-used-as-pow -Wno-shift-negative-value -Wno-inconsistent-missing-override -Wno-undefined-var-template "
    "-Wno-delete-abstract-non-virtual-dtor";
static const char lenient_c_flags[] = "-Wno-error=implicit-function-declaration -Wno-error=implicit-int "
                                      "-Wno-error=int-conversion -Wno-error=incompatible-function-pointer-types";

static const char cuda_flags[] =
    "-x cuda -nocudainc -nocudalib --cuda-path=/nonexistent -Xclang -target-sdk-version=12.0 "
    "-D__CUDACC__ -D__NVCC__ -D__CUDACC_VER_MAJOR__=12 -D__CUDACC_VER_MINOR__=0 -D__CUDACC_VER_BUILD__=0 "
    "-D__CUDACC_EXTENDED_LAMBDA__ -D__CUDACC_RELAXED_CONSTEXPR__ "
    "-Xclang -fcuda-allow-variadic-functions";

/* -O2 without LLVM's passes gives bitcode that is unoptimised, but may be optimised later. Warnings are left to the
 * host's pass, so that each is shown once. */
static const char device_flags[] =
    "--cuda-device-only --cuda-feature=+ptx80 -O2 -Xclang -disable-llvm-passes -emit-llvm -g -w "
    "-Xclang -disable-lifetime-markers " /* with them, every `return` and `break` detours through a switch */
    "--cuda-noopt-device-debug -Xclang -debug-info-kind=standalone -fno-math-errno "
    "-fno-strict-float-cast-overflow -fno-threadsafe-statics -U_FORTIFY_SOURCE";

/* The runtime finds a call's line by unwinding, so no call may become a jump or be merged with another. An unset
 * pointer holds a pattern that the runtime recognises. Locals are found from the frame pointer. */
static const char host_flags[] =
    "-g -gdwarf-4 -fasynchronous-unwind-tables -fno-optimize-sibling-calls -ftrivial-auto-var-init=pattern "
    "-fno-omit-frame-pointer -momit-leaf-frame-pointer "
    "-mllvm -enable-tail-merge=false -mllvm -sink-common-insts=false -mllvm -hoist-common-insts=false";

/* One attempt to compile one source. */
typedef struct {
    Build *build;
    const Input *input;
    Dialect dialect;
    Text output;
    const char *twins; /* under -G, an object for gdb */
    Precompiled precompiled;
    char *shadows;  /* see shadows.h */
    Words left_out; /* the flags that make the program tell of code for a later GPU */
} Unit;

bool holds_toolkit(const char *folder) {
    static const char *const landmarks[] = {"crt/host_config.h", "cuda/std/__cccl", "hip/amd_detail", "heddle/api",
                                            "../../heddle/api"};
    bool found = word_is_among(folder, "/usr/include /usr/include/ /usr/local/include /usr/local/include/");
    for (size_t i = 0; i < COUNT_OF(landmarks) && !found; i++) found = path_exists("%s/%s", folder, landmarks[i]);
    return found;
}

/* Both passes must give a file's static kernels and variables the same names, and no other file may. */
static void add_relocatable_flags(Words *command, const Unit *unit) {
    char *folder = realpath(".", NULL);
    Text identity = {0};
    text_printf(&identity, "%s:%s", folder ? folder : "", unit->input->path);
    FOR_EACH (flag, unit->build->request->given) text_printf(&identity, ":%s", *flag);
    WORDS_ADD(command, "-Xclang", "-fgpu-rdc", "-D__CUDACC_RDC__");
    char *flag = format_string("-cuid=%llx", (unsigned long long)XXH3_64bits(identity.data, identity.length));
    WORDS_ADD(command, flag, "-Xclang", flag); /* clang's driver hands it to the device's pass only */
    free(flag);
    text_free(&identity);
    free(folder);
}

static void add_include_folders(Words *command, const Request *request) {
    char *own = install_path("include");
    for (size_t i = 0; i < request->include_folders.count; i++) {
        const char *folder = request->include_folders.items[i];
        if (!holds_toolkit(folder)) WORDS_ADD(command, "-I", folder);
    }
    static const char *const libraries[] = {"thrust", "cub", "torch", "ATen", "c10", "pybind11"}; /* they do not say */
    for (size_t i = 0; i < COUNT_OF(libraries); i++) words_printf(command, "--system-header-prefix=%s/", libraries[i]);
    /* With -I, since CPATH would come before -isystem. */
    words_printf(command, "-I%s", own);
    words_printf(command, "-I%s/heddle/clang", own);
    free(own);
}

static void add_implicit_headers(Words *command, const Unit *unit, Side side) {
    const char *path = unit->dialect.drop_unused_host_device ? NULL : unit->precompiled.paths[side];
    bool precompiles = unit->build->request->precompiles;
    if (path || precompiles) WORDS_ADD(command, "-fpch-validate-input-files-content"); /* not by their times alone */
    /* With C++20's modules, clang takes a function's host and device overloads in them for one. */
    if (path || precompiles) WORDS_ADD(command, "-Xclang", "-fno-cxx-modules");
    if (path) {
        WORDS_ADD(command, "-Xclang", "-include-pch", "-Xclang", path);
        return;
    }
    if (!has_kernels(unit->input)) return;
    WORDS_ADD(command, "-include");
    VEC_ADD(*command, precompiles ? install_path("include/cuda_runtime.h") : xstrdup("cuda_runtime.h"));
}

static void add_cuda_flags(Words *command, const Request *request, Side side) {
    Architecture own = cpu_architecture(request);
    words_split(command, cuda_flags, " ");
    words_printf(command, "--cuda-gpu-arch=sm_%ld%s", own.number, architecture_suffix(own));
    words_printf(command, "-D__CUDA_ARCH_LIST__=%ld0", own.number);
    if (own.is_specific && side == SIDE_DEVICE) words_printf(command, "-D__CUDA_ARCH_SPECIFIC__=%ld0", own.number);
}

static Words start_command(const Unit *unit, Side side, const char *dependency_list) {
    const Request *request = unit->build->request;
    Words command = {0};
    WORDS_ADD(&command, unit->build->tools->compiler, "-c", "-fcolor-diagnostics", "-fno-strict-return", "-D__HEDDLE__",
              "-MD", "-MT", "object", "-MF", dependency_list);
    add_system_flags(&command);
    WORDS_ADD(&command, "-fsigned-char"); /* as on x86-64 and in kernels; AArch64's own habit is unsigned */
    words_split(&command, lenient_flags, " ");
    words_split(&command, quiet_flags, " ");
    if (has_kernels(unit->input))
        add_cuda_flags(&command, request, side);
    else
        WORDS_ADD(&command, "-x", unit->input->kind == INPUT_C ? "c" : "c++");
    add_implicit_headers(&command, unit, side);
    if (request->precompiles) WORDS_ADD(&command, "-Xclang", "-emit-pch");
    bool has_large_header = request->precompiles && words_contain(&request->preprocessor, "-include");
    if (has_large_header) WORDS_ADD(&command, "-Xclang", "-fpch-instantiate-templates");
    if (unit->input->kind == INPUT_C) words_split(&command, lenient_c_flags, " ");
    if (unit->input->kind == INPUT_HIP) WORDS_ADD(&command, "-D__HIPCC__");
    if (unit->input->kind == INPUT_HIP && request->driver == DRIVER_HIPCC) WORDS_ADD(&command, "-D__HIP__");
    if (has_kernels(unit->input) && request->relocatable) add_relocatable_flags(&command, unit);
    if (run_options_inherited()->warp_size == 64 && !request->precompiles) WORDS_ADD(&command, "-DHEDDLE_WARP_SIZE=64");
    char *standard = standard_flag(request, unit->input, "gnu");
    WORDS_ADD(&command, standard);
    free(standard);
    add_include_folders(&command, request);
    if (request->lacks_system_headers) WORDS_ADD(&command, "-nostdlibinc");
    if (unit->shadows) WORDS_ADD(&command, "-I", unit->shadows);
    words_add_all(&command, &request->preprocessor);
    dialect_add_flags(&unit->dialect, &command);
    return command;
}

static Words host_command(const Unit *unit, const char *dependency_list, const char *object) {
    const Request *request = unit->build->request;
    Words command = start_command(unit, SIDE_HOST, dependency_list);
    words_split(&command, host_flags, " ");
    words_add_all(&command, &unit->left_out);
    long architecture = cpu_architecture(request).number;
    if (architecture != DEFAULT_ARCHITECTURE && has_kernels(unit->input) && !request->precompiles &&
        request->goal < GOAL_PREPROCESS) {
        WORDS_ADD(&command, "-include", "heddle/architecture.h");
        words_printf(&command, "-DHEDDLE_ARCHITECTURE=%ld", architecture);
    }
    if (request->optimisation) words_printf(&command, "-O%s", request->optimisation);
    words_add_all(&command, &request->host);
    /* In C++, g++ does not count a change of sign under -Wconversion. */
    if (request->driver != DRIVER_HIPCC && unit->input->kind != INPUT_C &&
        words_contain(&request->host, "-Wconversion") && !words_contain(&request->host, "-Wsign-conversion"))
        WORDS_ADD(&command, "-Wno-sign-conversion");
    /* A build file's -Werror is meant for g++, and clang warns of other things. */
    if (request->driver == DRIVER_NVCC) WORDS_ADD(&command, "-Wno-error");
    if (request->goal == GOAL_HOST_SOURCE) WORDS_ADD(&command, "-S", "-g0", "-fno-integrated-as");
    WORDS_ADD(&command, unit->input->path, "-o", object);
    return command;
}

/* The last of -NAME=true and -NAME=false decides, wherever --use_fast_math stands. */
static bool nvcc_switch(const Request *request, const char *name, bool by_default) {
    bool value = by_default;
    FOR_EACH (flag, request->nvcc)
        if (starts_with(*flag, name)) value = ends_with(*flag, "=true");
    return value;
}

/* Each marks the file's functions for heddle-ptxgen. */
static void add_float_modes(Words *command, const Request *request) {
    bool is_fast = words_contain(&request->nvcc, "-use_fast_math");
    if (nvcc_switch(request, "-ftz=", is_fast)) WORDS_ADD(command, "-fgpu-flush-denormals-to-zero");
    if (!is_fast) return;
    WORDS_ADD(command, "-Xclang", "-default-function-attr", "-Xclang", "heddle-fast-maths");
    if (!nvcc_switch(request, "-prec-div=", false))
        WORDS_ADD(command, "-Xclang", "-default-function-attr", "-Xclang", "heddle-fast-division");
}

static int make_bitcode(Unit *unit, const char *bitcode) {
    Build *build = unit->build;
    const char *dependency_list = build_file(build, ".d");
    Words command = start_command(unit, SIDE_DEVICE, dependency_list);
    words_split(&command, device_flags, " ");
    FOR_EACH (flag, build->request->host)
        if (word_is_among(*flag, "-fsigned-char -funsigned-char -fms-extensions")) WORDS_ADD(&command, *flag);
    if (words_contain(&build->request->host, "-fopenmp")) WORDS_ADD(&command, "-D_OPENMP=201511");
    if (!build->request->is_kept) WORDS_ADD(&command, "-fdebug-compilation-dir=.");
    if (build->request->no_fmad) WORDS_ADD(&command, "-ffp-contract=off");
    add_float_modes(&command, build->request);
    if (unit->dialect.drop_unused_host_device) WORDS_ADD(&command, "-DHEDDLE_DROP_UNUSED_HOST_DEVICE");
    WORDS_ADD(&command, unit->input->path, "-o", bitcode);
    int status = job_run(&command, &unit->output);
    if (status == 0) dependencies_read(dependency_list, &build->dependencies);
    return status;
}

Words ptxgen_command(Build *build, const Input *input, const char **twins) {
    Request *request = build->request;
    Words command = {0};
    WORDS_ADD(&command, build->tools->ptxgen);
    if (words_contain(&request->nvcc, "-G") && request->goal != GOAL_HOST_SOURCE && request->goal != GOAL_PTX) {
        *twins = build_file(build, ".o");
        WORDS_ADD(&command, "--twins", *twins);
    }
    if (request->no_fmad) WORDS_ADD(&command, "--no-fmad");
    bool is_hip = request->driver == DRIVER_HIPCC;
    FOR_EACH (one, request->inputs) is_hip |= (!input || one == input) && speaks_hip(build, one);
    if (is_hip) WORDS_ADD(&command, "--hip");
    if (request->relaxes_constexpr) WORDS_ADD(&command, "--relaxed-constexpr");
    if (is_hip || !input || words_contain(&request->host, "-w")) WORDS_ADD(&command, "--quiet");
    return command;
}

static int make_ptx(Unit *unit, const char *ptx) {
    Build *build = unit->build;
    const char *bitcode = build_file(build, ".bc");
    if (build->request->precompiles || wants_bitcode(build->request)) return make_bitcode(unit, ptx);
    int status = make_bitcode(unit, bitcode);
    if (status) return status;
    Words command = ptxgen_command(build, unit->input, &unit->twins);
    WORDS_ADD(&command, ptx, bitcode);
    return job_run(&command, &unit->output);
}

static void send_device_code(const char *path, bool relocatable, int pipe_end) {
    Text code = {0}, wrapped = {0};
    file_read(path, &code);
    if (relocatable) wrap_relocatable_code(&wrapped, &code);
    const Text *image = relocatable ? &wrapped : &code;
    const char *bytes = text_string(image);
    for (size_t left = image->length + 1; left;) { /* with its NUL */
        ssize_t put = write(pipe_end, bytes, left);
        if (put < 0) break; /* the host's pass has failed, or has no kernel to register */
        bytes += put;
        left -= (size_t)put;
    }
    text_free(&wrapped);
    text_free(&code);
}

/* The host's pass reads the PTX only once it has parsed everything. So it starts at once, and waits at a pipe. */
static int compile_both_sides(Unit *unit, const char *dependency_list, const char *object) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFD, 0) != 0) {
        text_printf(&unit->output, _("heddle: cannot make a pipe: %s\n"), strerror(errno));
        return EXIT_CANNOT_RUN;
    }
    Words command = host_command(unit, dependency_list, object);
    WORDS_ADD(&command, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang");
    words_printf(&command, "/proc/self/fd/%d", ends[0]);
    Process host = job_start(&command);
    close(ends[0]);

    const char *code = build_file(unit->build, ".code");
    bool relocatable = unit->build->request->relocatable;
    int status = relocatable ? make_bitcode(unit, code) : make_ptx(unit, code);
    if (status) job_cancel(host);
    if (status == 0) send_device_code(code, relocatable, ends[1]);
    close(ends[1]);
    return status ? status : job_wait(host, &unit->output);
}

static int attempt(Unit *unit, const char *output) {
    text_free(&unit->output);
    if (unit->build->request->goal == GOAL_PTX) return make_ptx(unit, output);
    const char *dependency_list = build_file(unit->build, ".d");
    int status = 0;
    bool preprocesses = unit->build->request->goal >= GOAL_PREPROCESS;
    if (has_kernels(unit->input) && !preprocesses && !unit->build->request->precompiles) {
        status = compile_both_sides(unit, dependency_list, output);
    } else {
        Words command = host_command(unit, dependency_list, output);
        WORDS_ADD(&command, "--cuda-host-only", preprocesses ? "-E" : NULL);
        status = job_run(&command, &unit->output);
    }
    if (status == 0) dependencies_read(dependency_list, &unit->build->dependencies);
    return status;
}

/* NVIDIA's licence keeps its headers to its GPUs. */
static int refuse_nvidia_headers(Build *build, const Input *input, const char *output) {
    FOR_EACH (file, build->dependencies) {
        if (!is_nvidia_header(*file)) continue;
        unlink(output);
        return build_refuse(build,
                            _("%s includes NVIDIA's own %s, which may not be used on the CPU; include "
                              "<cuda_runtime.h> without a folder"),
                            input->path, *file);
    }
    return 0;
}

static void look_for_left_out_code(Unit *unit) {
    Build *build = unit->build;
    Architecture wanted = later_architecture(build->request);
    if (!wanted.number || !has_kernels(unit->input) || build->request->goal >= GOAL_PREPROCESS ||
        !(sources_mention(build->request, unit->input, "__CUDA_ARCH") ||
          sources_mention(build->request, unit->input, "_SM_")))
        return;
    Words command =
        start_command(&(Unit){.build = build, .input = unit->input, .dialect = unit->dialect, .shadows = unit->shadows},
                      SIDE_DEVICE, "/dev/null");
    char *place = first_line_left_out(build, &command, unit->input, wanted);
    words_free(&command);
    if (!place) return;
    if (!words_contain(&build->request->host, "-w"))
        text_printf(&build->messages,
                    _("%s: note: sm_%ld has other code here than the CPU, where __CUDA_ARCH__ is %ld0\n"), place,
                    wanted.number, cpu_architecture(build->request).number);
    Text literal = {0};
    add_string_literal(&literal, place);
    WORDS_ADD(&unit->left_out, "-include", "heddle/left_out.h");
    words_printf(&unit->left_out, "-DHEDDLE_LEFT_OUT_AT=%s", literal.data);
    words_printf(&unit->left_out, "-DHEDDLE_LEFT_OUT_FOR=%ld", wanted.number);
    words_printf(&unit->left_out, "-DHEDDLE_LEFT_OUT_ON=%ld", cpu_architecture(build->request).number);
    text_free(&literal);
    free(place);
}

int compile_for_cpu(Build *build, const Input *input, const char *output) {
    Unit unit = {.build = build, .input = input, .precompiled = precompiled_get(build, input)};
    Words folders = given_header_folders(build->request);
    if (!build->request->precompiles) unit.shadows = shadow_folder(&folders);
    words_free(&folders);
    sources_for_clang(build, input, &unit.dialect);
    look_for_left_out_code(&unit);
    int status = attempt(&unit, output);
    if (status && precompiled_was_refused(text_string(&unit.output))) {
        precompiled_release(&unit.precompiled, build);
        status = attempt(&unit, output);
    }
    while (status == 1 && dialect_adapt(&unit.dialect, build, text_string(&unit.output)))
        status = attempt(&unit, output);
    status = build_outcome(build, status, text_string(&unit.output));
    if (status == 0) status = twins_merge(build, unit.twins, output);
    precompiled_release(&unit.precompiled, build);
    dialect_free(&unit.dialect);
    words_free(&unit.left_out);
    free(unit.shadows);
    text_free(&unit.output);
    return status ? status : refuse_nvidia_headers(build, input, output);
}
