/* flags.c - nvcc's and hipcc's flags, and the usual ones of a host compiler. */
#include "build/request.h"

#include "os/i18n.h"

#include <string.h>

typedef enum {
    BARE,
    VALUE,  /* `-flag value` or `-flag=value` */
    JOINED, /* those, and for the first name also `-fvalue` */
} Form;

typedef enum {
    IGNORE,
    REFUSE,
    PREPROCESSOR,
    INCLUDE_FOLDER,
    LIBRARY_FOLDER,
    LIBRARY,
    HOST_LIST,
    LINKER_LIST,
    FOR_NVCC,
    OUTPUT,
    STANDARD,
    OPTIMISE,
    ARCHITECTURE,
    TARGET,
    LANGUAGE,
    FMAD,
    RELOCATABLE,
    DEFAULT_STREAM,
    COMPILE,
    COMPILE_RELOCATABLE,
    MAKE_PTX,
    MAKE_IMAGE,
    MAKE_HOST_SOURCE,
    DEVICE_LAMBDAS,
    RELAXED_CONSTEXPR,
    PRECOMPILE,
    NO_SYSTEM_HEADERS,
    RUN,
    RUN_ARGUMENTS,
    FOR_HOST,
    CHARSET,
    PREPROCESS,
    DEVICE_LINK,
    ARCHIVE,
    RULES,
    RULES_FILE,
    RULES_TARGET,
    RULES_PHONY,
    OUTPUT_FOLDER,
    HOST_COMPILER,
    FORWARD_UNKNOWN,
    SHARED,
    QUIET,
    VERBOSE,
} Action;

typedef struct {
    const char *name, *other_names;
    Form form;
    Action action;
} Flag;

static const Flag flags[] = {
    {"-c", "--compile", BARE, COMPILE},
    {"-dc", "--device-c", BARE, COMPILE_RELOCATABLE},
    {"-ptx", "--ptx", BARE, MAKE_PTX},
    {"-cubin", "--cubin", BARE, MAKE_IMAGE},
    {"-ltoir", "--ltoir", BARE, MAKE_IMAGE},
    {"-fatbin", "--fatbin --genco --cuda-device-only --offload-device-only", BARE, MAKE_IMAGE},
    {"-cuda", "--cuda", BARE, MAKE_HOST_SOURCE},
    {"-extended-lambda", "--extended-lambda -expt-extended-lambda --expt-extended-lambda", BARE, DEVICE_LAMBDAS},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", BARE, RELAXED_CONSTEXPR},
    {"--heddle-precompile", "", BARE, PRECOMPILE},               /* only for heddle's own build */
    {"--heddle-no-system-headers", "", BARE, NO_SYSTEM_HEADERS}, /* and for its NVRTC */
    {"-run", "--run", BARE, RUN},
    {"-run-args", "--run-args", VALUE, RUN_ARGUMENTS},
    {"-ftemplate-depth", "--ftemplate-depth", VALUE, FOR_HOST},
    {"-Wno-deprecated-declarations", "--Wno-deprecated-declarations", BARE, FOR_HOST},
    {"-finput-charset", "", VALUE, CHARSET},
    {"-E", "--preprocess", BARE, PREPROCESS},
    {"-dlink", "--device-link", BARE, DEVICE_LINK},
    {"-lib", "--lib", BARE, ARCHIVE},
    {"-M", "--generate-dependencies", BARE, RULES},
    {"-MM", "--generate-nonsystem-dependencies", BARE, RULES},
    {"-MD", "--generate-dependencies-with-compile", BARE, RULES},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", BARE, RULES},
    {"-MP", "--generate-dependency-targets", BARE, RULES_PHONY},
    {"-odir", "--output-directory", VALUE, OUTPUT_FOLDER},
    {"-ccbin", "--compiler-bindir", VALUE, HOST_COMPILER},
    {"-forward-unknown-to-host-compiler",
     "--forward-unknown-to-host-compiler -forward-unknown-opts --forward-unknown-opts", BARE, FORWARD_UNKNOWN},
    {"-shared", "--shared", BARE, SHARED},
    {"-o", "--output-file", VALUE, OUTPUT},
    {"-x", "--x", VALUE, LANGUAGE},
    {"-std", "--std", VALUE, STANDARD},
    {"-v", "--verbose", BARE, VERBOSE},
    {"-w", "--disable-warnings", BARE, QUIET},
    {"-include", "--pre-include", VALUE, PREPROCESSOR},
    {"-isystem", "--system-include", VALUE, INCLUDE_FOLDER},
    {"-Xcompiler", "--compiler-options -Xarch_host", VALUE, HOST_LIST},
    {"-Xlinker", "--linker-options", VALUE, LINKER_LIST},
    {"-arch", "--gpu-architecture", VALUE, ARCHITECTURE},
    {"-gencode", "--generate-code -code --gpu-code", VALUE, TARGET},
    {"-fmad", "--fmad", VALUE, FMAD},
    {"-rdc", "--relocatable-device-code", VALUE, RELOCATABLE},
    {"-fgpu-rdc", "", BARE, RELOCATABLE},
    {"-default-stream", "--default-stream", VALUE, DEFAULT_STREAM},

    {"-use_fast_math", "--use_fast_math", BARE, FOR_NVCC},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", BARE, FOR_NVCC},
    {"-res-usage", "--resource-usage", BARE, FOR_NVCC},
    {"-extra-device-vectorization", "--extra-device-vectorization", BARE, FOR_NVCC},
    {"-G", "--device-debug", BARE, FOR_NVCC},
    {"-ftz", "--ftz", VALUE, FOR_NVCC},
    {"-prec-div", "--prec-div", VALUE, FOR_NVCC},
    {"-prec-sqrt", "--prec-sqrt", VALUE, FOR_NVCC},
    {"-maxrregcount", "--maxrregcount", VALUE, FOR_NVCC},
    {"-Xptxas", "--ptxas-options", VALUE, FOR_NVCC},
    {"-Xnvlink", "--nvlink-options", VALUE, FOR_NVCC},
    {"-Xcicc", "", VALUE, FOR_NVCC},
    {"-Xcudafe", "", VALUE, FOR_NVCC},
    {"-diag-suppress", "--diag-suppress", VALUE, FOR_NVCC},

    /* heddle always does these, or chooses for itself. */
    {"-g",
     "--debug -g0 -g1 -g2 -g3 -ggdb -ggdb3 -lineinfo --generate-line-info -m64 --m64 -pipe -link --link "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -Wreorder --Wreorder "
     "-forward-unknown-to-host-linker --forward-unknown-to-host-linker -src-in-ptx --source-in-ptx "
     "-keep --keep -save-temps --save-temps -dlto --dlink-time-opt -flto* -fno-fat-lto-objects -dw --device-w "
     "-no-compress --no-compress -err-no --display-error-number -dlink-time-opt "
     "-Wdefault-stream-launch --Wdefault-stream-launch -Wext-lambda-captures-this --Wext-lambda-captures-this "
     "-lto --lto -gen-opt-lto --gen-opt-lto -objtemp --objdir-as-tempdir -use-local-env --use-local-env -noprof "
     "--dont-use-profile -ewp --extensible-whole-program -keep-device-functions --keep-device-functions -no-err-no "
     "--no-display-error-number -jobserver --jobserver --Wmissing-launch-bounds "
     "-Wmissing-launch-bounds -nodlink --no-device-link -fgpu-flush-denormals-to-zero -mcumode -nogpulib "
     "--offload-compress -fhip-new-launch-api --no-gpu-bundle-output -static-global-template-stub* "
     "-restrict --restrict -fno-gpu-rdc --hip-link -munsafe-fp-atomics -mno-wavefrontsize64",
     BARE, IGNORE},
    {"--offload-arch",
     "--amdgpu-target --cuda-gpu-arch --rocm-path "
     "--hip-path -cudart --cudart -cudadevrt --cudadevrt -t -m --machine -dopt --dopt -Xfatbin "
     "-time --time -opt-info --optimization-info -Ofc --Ofast-compile -arbin --archiver-binary -ldir "
     "--libdevice-directory -brief-diag --brief-diagnostics -jtd --jump-table-density -frandom-seed --frandom-seed "
     "-ftemplate-backtrace-limit --ftemplate-backtrace-limit -split-compile-extended --split-compile-extended "
     "-compress-mode --compress-mode --threads -keep-dir --keep-dir -split-compile --split-compile -Xarchive "
     "--archive-options -diag-warn --diag-warn -diag-error --diag-error -mllvm -Xarch_device -Xoffload-linker "
     "-target-dir --target-directory --cuda-path --hip-device-lib-path -parallel-jobs --gpu-max-threads-per-block "
     "-device-entity-has-hidden-visibility --device-entity-has-hidden-visibility --static-global-template-stub",
     VALUE, IGNORE},

    {"-S", "-dryrun --dryrun -optix-ir --optix-ir -static -m32 -mwavefrontsize64", BARE, REFUSE},

    /* Last, since their values may be joined to them: -lineinfo is not a library. */
    {"-D", "--define-macro", JOINED, PREPROCESSOR},
    {"-U", "--undefine-macro", JOINED, PREPROCESSOR},
    {"-I", "--include-path", JOINED, INCLUDE_FOLDER},
    {"-L", "--library-path", JOINED, LIBRARY_FOLDER},
    {"-l", "--library", JOINED, LIBRARY},
    {"-O", "--optimize", JOINED, OPTIMISE},
    {"-MF", "--dependency-output", JOINED, RULES_FILE},
    {"-MT", "--dependency-target-name -MQ", JOINED, RULES_TARGET},
    {"-x", "", JOINED, LANGUAGE},
    {"-o", "", JOINED, OUTPUT},
};

/* libheddle.so stands in for these. */
static const char runtime_libraries[] = "cudart cudart_static cudadevrt culibos amdhip64 hip_hcc";
static const char host_flags[] =
    "-W* -f* -m* -gdwarf* -pthread -pedantic -pedantic-errors -pg --coverage -ansi -pie -no-pie";
static const char nvcc_warning_kinds[] = "all-warnings cross-execution-space-call reorder deprecated-declarations "
                                         "default-stream-launch missing-launch-bounds ext-lambda-captures-this";

/* `value` is what follows the name within `word`, if anything does. */
static const Flag *find_flag(const char *word, const char **value) {
    size_t length = strcspn(word, "=");
    char *name = format_string("%.*s", (int)length, word);
    const Flag *found = NULL;
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags) && !found; flag++) {
        if (strcmp(name, flag->name) == 0 || word_is_among(name, flag->other_names)) {
            found = flag;
            *value = word[length] ? word + length + 1 : NULL;
        } else if (flag->form == JOINED && starts_with(word, flag->name)) {
            found = flag;
            *value = word + strlen(flag->name);
        }
    }
    free(name);
    return found;
}

static bool choose(const Flag *flag, const char *value, const char *choices, Text *error) {
    if (word_is_among(value, choices)) return true;
    text_printf(error, _("`%s` cannot be `%s` here; it takes one of: %s"), flag->name, value, choices);
    return false;
}

static InputKind language_named(const char *name) {
    if (word_is_among(name, "cu cuda")) return INPUT_CUDA;
    if (strcmp(name, "hip") == 0) return INPUT_HIP;
    return strcmp(name, "c") == 0 ? INPUT_C : INPUT_CXX;
}

static void add_for_linker(Request *request, const char *list) {
    Words parts = {0};
    words_split(&parts, list, ",");
    FOR_EACH (part, parts) WORDS_ADD(&request->linker, "-Xlinker", *part);
    words_free(&parts);
}

static void add_libraries(Request *request, const char *list) {
    Words names = {0};
    words_split(&names, list, ",");
    FOR_EACH (name, names)
        if (!word_is_among(*name, runtime_libraries)) words_printf(&request->linker, "-l%s", *name);
    words_free(&names);
}

static void set_charset(Request *request, const char *name) {
    free(request->charset);
    request->charset = xstrdup(name);
}

/* nvcc hands the list to a shell, so build tools put quotes in it. */
static void add_for_host(Request *request, const char *list) {
    Words parts = {0};
    words_split_quoted(&parts, list, starts_with(list, "-Wl,") ? " " : ", ");
    FOR_EACH (part, parts) {
        if (word_is_among(*part, "-flto*")) continue; /* g++ may do the link, and cannot read clang's bitcode */
        if (starts_with(*part, "-finput-charset=")) {
            set_charset(request, strchr(*part, '=') + 1);
            continue;
        }
        Words *words = word_is_among(*part, "-D* -U* -I*") ? &request->preprocessor : &request->host;
        WORDS_ADD(word_is_among(*part, "-Wl,* -l* -L* -rdynamic") ? &request->linker : words, *part);
    }
    words_free(&parts);
}

static bool apply(Request *request, const Flag *flag, const char *value, Text *error) {
    switch (flag->action) {
    case IGNORE:
    case REFUSE: break;
    case PREPROCESSOR: WORDS_ADD(&request->preprocessor, flag->name, value); break;
    case INCLUDE_FOLDER: WORDS_ADD(&request->include_folders, value); break;
    case LIBRARY_FOLDER: WORDS_ADD(&request->library_folders, value); break;
    case LIBRARY: add_libraries(request, value); break;
    case HOST_LIST: add_for_host(request, value); break;
    case LINKER_LIST: add_for_linker(request, value); break;
    case FOR_NVCC: words_printf(&request->nvcc, "%s%s%s", flag->name, flag->form == BARE ? "" : "=", value); break;
    case OUTPUT: request->output = value; break;
    case STANDARD: request->standard = value; break;
    case OPTIMISE: request->optimisation = value; return choose(flag, value, "0 1 2 3 4 s z g fast", error);
    case ARCHITECTURE: request->architecture = value; /* fall through */
    case TARGET: WORDS_ADD(&request->targets, value); break;
    case LANGUAGE: request->language = language_named(value); return choose(flag, value, "cu cuda hip c c++", error);
    case FMAD: request->no_fmad = strcmp(value, "false") == 0; return choose(flag, value, "true false", error);
    case RELOCATABLE: request->relocatable = strcmp(value, "false") != 0; break;
    case DEFAULT_STREAM:
        if (strcmp(value, "per-thread") == 0)
            WORDS_ADD(&request->preprocessor, "-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM=1");
        return choose(flag, value, "legacy null per-thread", error);
    case COMPILE: request->goal = MAX(request->goal, GOAL_OBJECTS); break;
    case COMPILE_RELOCATABLE:
        request->goal = MAX(request->goal, GOAL_OBJECTS);
        request->relocatable = true;
        break;
    case MAKE_IMAGE: request->image = flag->name + 1; /* fall through */
    case MAKE_PTX: request->goal = MAX(request->goal, GOAL_PTX); break;
    case MAKE_HOST_SOURCE: request->goal = GOAL_HOST_SOURCE; break;
    case DEVICE_LAMBDAS: request->allows_device_lambdas = true; break;
    case RELAXED_CONSTEXPR: request->relaxes_constexpr = true; break;
    case RUN: request->runs = true; break;
    case RUN_ARGUMENTS: words_split(&request->run_arguments, value, ", "); break;
    case FOR_HOST: words_printf(&request->host, "%s%s%s", flag->name, *value ? "=" : "", value); break;
    case CHARSET: set_charset(request, value); break;
    case NO_SYSTEM_HEADERS: request->lacks_system_headers = true; break;
    case PRECOMPILE: request->precompiles = true; break;
    case PREPROCESS: request->goal = MAX(request->goal, GOAL_PREPROCESS); break;
    case DEVICE_LINK: request->goal = GOAL_DEVICE_LINK; break;
    case ARCHIVE: request->goal = GOAL_ARCHIVE; break;
    case RULES:
        request->rules.wanted = true;
        request->rules.users_only = starts_with(flag->name, "-MM");
        if (!ends_with(flag->name, "D")) request->goal = GOAL_RULES;
        break;
    case RULES_FILE: request->rules.file = value; break;
    case RULES_TARGET: request->rules.target = value; break;
    case RULES_PHONY: request->rules.phony = true; break;
    case OUTPUT_FOLDER: request->output_folder = value; break;
    case HOST_COMPILER: request->host_compiler = value; break;
    case FORWARD_UNKNOWN: request->forwards_unknown = true; break;
    case SHARED:
        WORDS_ADD(&request->linker, "-shared");
        WORDS_ADD(&request->host, "-fPIC");
        break;
    case QUIET: WORDS_ADD(&request->host, "-w"); break;
    case VERBOSE: request->verbose = true; break;
    }
    return true;
}

/* nvcc's -Werror names kinds of warning, and a host compiler's stands alone. */
static bool take_nvcc_werror(Request *request, int argc, char **argv, int *index) {
    const char *word = argv[*index - 1], *equals = strchr(word, '=');
    if (!word_is_among(word, "-Werror -Werror=* --Werror --Werror=*")) return false;
    const char *kind = equals ? equals + 1 : *index < argc ? argv[*index] : "";
    if (!word_is_among(kind, nvcc_warning_kinds)) return false;
    *index += !equals;
    if (strcmp(kind, "all-warnings") == 0) WORDS_ADD(&request->host, "-Werror");
    return true;
}

static bool take_flag(Request *request, int argc, char **argv, int *index, Text *error) {
    const char *word = argv[(*index)++], *value = NULL;
    if (take_nvcc_werror(request, argc, argv, index)) return true;
    const Flag *flag = find_flag(word, &value);
    if (!flag && word_is_among(word, "-Wl,* -rdynamic -s -static-lib*")) {
        WORDS_ADD(&request->linker, word);
    } else if (!flag && (request->forwards_unknown || word_is_among(word, host_flags))) {
        WORDS_ADD(&request->host, word);
    } else if (flag && flag->action == REFUSE) {
        text_printf(error, _("the compiler flag `%s` is not supported; leave it out"), word);
    } else if (!flag || (flag->form == BARE && value && flag->action != IGNORE)) {
        text_printf(error, _("unknown flag `%s`; `heddle --help` lists the usual ones"), word);
    } else if (strcmp(word, "-O") == 0 && (*index == argc || !word_is_among(argv[*index], "0 1 2 3"))) {
        request->optimisation = "1";
    } else if (flag->form != BARE && !value && *index == argc) {
        text_printf(error, _("`%s` needs a value"), word);
    } else {
        return apply(request, flag, value ? value : flag->form == BARE ? "" : argv[(*index)++], error);
    }
    return !error->length;
}

bool request_take(Request *request, int argc, char **argv, int *index, Text *error) {
    if (argv[*index][0] != '-' || !argv[*index][1]) {
        VEC_ADD(request->inputs, (Input){argv[(*index)++], INPUT_UNKNOWN});
        return true;
    }
    int first = *index;
    bool ok = take_flag(request, argc, argv, index, error);
    for (int i = first; i < *index; i++) WORDS_ADD(&request->given, argv[i]);
    return ok;
}

void request_free(Request *request) {
    Words *lists[] = {&request->given,           &request->preprocessor,  &request->host,
                      &request->linker,          &request->nvcc,          &request->include_folders,
                      &request->library_folders, &request->run_arguments, &request->targets,
                      &request->options_files};
    for (size_t i = 0; i < COUNT_OF(lists); i++) words_free(lists[i]);
    free(request->charset);
    VEC_FREE(request->inputs);
}
