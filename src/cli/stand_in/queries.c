#include "cli/stand_in/queries.h"

#include "diag/display.h"
#include "os/i18n.h"
#include "os/system.h"

#include <stdio.h>
#include <string.h>

#define HIP_RELEASE "6.2.0"

static const int architectures[] = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};

static void print_version(Driver driver, const Toolchain *tools) {
    bool real = driver == DRIVER_NVCC && tools->device == DEVICE_GPU;
    char *line = version_line(tools->compiler, real ? "release " : "clang version");
    if (driver == DRIVER_NVCC)
        printf("nvcc: NVIDIA (R) Cuda compiler driver\nThis is heddle " HEDDLE_VERSION ", standing in for it\n%s\n",
               real ? line : "Cuda compilation tools, release 12.0, V12.0.0");
    else
        printf("HIP version: " HIP_RELEASE "\nThis is heddle " HEDDLE_VERSION ", standing in for hipcc\n%s\n", line);
    free(line);
}

/* Build files ask this with a source that does not exist. */
static void print_host_version(const Toolchain *tools, const char *flags) {
    const char *compiler = tools->device == DEVICE_CPU ? tools->compiler : "gcc";
    const char *number = tools->device == DEVICE_CPU || !strstr(flags, "full") ? "-dumpversion" : "-dumpfullversion";
    Text output = {0};
    process_run((const char *const[]){compiler, starts_with(flags, "-dump") ? number : "--version", NULL}, &output);
    fputs(text_string(&output), stdout);
    text_free(&output);
}

bool answer_query(Driver driver, const Toolchain *tools, const Words *words) {
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        bool is_for_host = i && word_is_among(words->items[i - 1], "-Xcompiler --compiler-options");
        if (is_for_host && word_is_among(word, "--version -dumpversion* -dumpfullversion*")) {
            print_host_version(tools, word);
        } else if (word_is_among(word, "--version -V")) {
            print_version(driver, tools);
        } else if (word_is_among(word, "--list-gpu-arch -arch-ls --list-gpu-code -code-ls")) {
            for (size_t a = 0; a < COUNT_OF(architectures); a++)
                printf("%s_%d\n", strstr(word, "arch") ? "compute" : "sm", architectures[a]);
        } else if (word_is_among(word, "--help -h")) {
            puts(_("This is heddle, standing in for nvcc and hipcc. It takes their flags; see `heddle --help`."));
        } else if (strcmp(word, "-print-targets") != 0) {
            continue;
        }
        return true;
    }
    return false;
}

void describe_toolkit(Driver driver, const Toolchain *tools, const char *toolkit) {
    if (driver == DRIVER_HIPCC) {
        fprintf(stderr, "Found HIP installation: %s, version " HIP_RELEASE "\n -target-cpu gfx1030 \n", toolkit);
        return;
    }
    const char *architecture = tools->architecture ? strchr(tools->architecture, '_') : NULL;
    fprintf(stderr,
            "#$ TOP=%s\n#$ INCLUDES=\"-I%s/include\"\n#$ LIBRARIES=\"-L%s/lib64\"\n#$ heddle -arch compute%s\n"
            "#$ g++ \"-L%s/lib64\" -lcudadevrt -lcudart_static -lrt -lpthread -ldl\n",
            toolkit, toolkit, toolkit, architecture ? architecture : "_80", toolkit);
}

int command_hipconfig(const Words *words, const char *toolkit) {
    static const struct {
        const char *names, *before;
        bool with_toolkit;
        const char *after;
    } answers[] = {
        {"--path -p --rocmpath -R", "", true, ""},
        {"--hipclangpath -l", "", true, "/llvm/bin"},
        {"--cpp_config -C", "-I", true, "/include"},
        {"--platform -P", "amd", false, ""}, /* so that build files pass clang's flags, as they do for ROCm */
        {"--compiler -c", "clang", false, ""},
        {"--runtime -r", "rocclr", false, ""},
        {"--version -v", HIP_RELEASE, false, ""},
        {"--newline -n", "\n", false, ""},
        {"--full -f", "heddle " HEDDLE_VERSION ", standing in for HIP " HIP_RELEASE " in ", true, "\n"},
    };
    for (size_t i = 0; i < MAX(words->count, 1); i++) {
        const char *word = words->count ? words->items[i] : "--full";
        size_t row = 0;
        while (row < COUNT_OF(answers) && !word_is_among(word, answers[row].names)) row++;
        if (row == COUNT_OF(answers)) return cannot_run(_("hipconfig has no flag `%s` here"), word);
        printf("%s%s%s", answers[row].before, answers[row].with_toolkit ? toolkit : "", answers[row].after);
    }
    return 0;
}
