/* request.h - what a command line of nvcc's or hipcc's flags asks to be built. */
#ifndef HEDDLE_BUILD_REQUEST_H
#define HEDDLE_BUILD_REQUEST_H

#include "base/words.h"

#include <string.h>

typedef enum { INPUT_UNKNOWN, INPUT_CUDA, INPUT_HIP, INPUT_C, INPUT_CXX, INPUT_LINKABLE } InputKind;
typedef enum { DRIVER_HEDDLE, DRIVER_NVCC, DRIVER_HIPCC } Driver; /* whose name the command was given by */
typedef enum {
    GOAL_LINK,
    GOAL_DEVICE_LINK,
    GOAL_ARCHIVE,
    /* These make one output for each input. */
    GOAL_OBJECTS,
    GOAL_HOST_SOURCE, /* -cuda */
    GOAL_PTX,         /* or, by `image`, a cubin, a fatbin or LTO IR */
    GOAL_PREPROCESS,
    GOAL_RULES,
} Goal;

/* What -MD and its kin ask for. */
typedef struct {
    const char *file, *target;
    bool wanted, users_only, phony;
} MakeRules;

typedef struct {
    const char *path; /* as the user gave it; borrowed */
    InputKind kind;
} Input;

/* All zeroes is an empty command line. */
typedef struct {
    VEC(Input) inputs;
    Driver driver;
    Goal goal;
    MakeRules rules;
    Words given;        /* every flag as it was written */
    Words preprocessor; /* in the spelling that clang and nvcc share */
    Words host;         /* for the host compiler, and for the link */
    Words linker;
    Words nvcc;    /* these mean something only on a GPU */
    Words targets; /* the values of -arch, -code and -gencode */
    Words include_folders, library_folders, run_arguments, options_files;
    char *charset;                                               /* -finput-charset */
    const char *output, *standard, *optimisation, *architecture; /* borrowed; NULL if not given */
    const char *output_folder, *image, *host_compiler;
    InputKind language; /* -x */
    bool no_fmad, relocatable, verbose, forwards_unknown, runs;
    bool allows_device_lambdas, relaxes_constexpr; /* always so here, but nvcc must be told */
    bool lacks_system_headers;
    bool precompiles; /* the output is a precompiled header: for the device with -ptx, for the host with -c */
    bool is_kept;     /* the output may run in another folder, so it names its sources in full */
} Request;

/* Takes the flag or file at argv[*index], and moves *index past it and its value. false: `error` is one sentence. */
bool request_take(Request *request, int argc, char **argv, int *index, Text *error);
/* Checks that the files can be read, and settles their kinds. */
bool request_finish(Request *request, Text *error);
/* options_files.c: replaces `--options-file FILE` and `@FILE` by the words in the file. */
bool options_files_expand(Request *request, Words *words, Text *error);
/* outputs.c: adds the user's files that the build would read, as far as they are known without a compiler. */
void request_list_files(const Request *request, bool with_headers, Words *files);
void request_free(Request *request);

/* On the CPU, LTO IR is clang's bitcode. */
static inline bool wants_bitcode(const Request *request) { return request->image && !strcmp(request->image, "ltoir"); }
static inline bool has_kernels(const Input *input) { return input->kind == INPUT_CUDA || input->kind == INPUT_HIP; }

#endif
