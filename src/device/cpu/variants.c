/* variants.c - gets a kernel's machine code: from this process, from the cache, or from the kernel compiler. */
#include "cache/entry.h"
#include "cache/folder.h"
#include "cache/trim.h"
#include "check/conflicts.h"
#include "device/cpu/kernel.h"
#include "diag/status.h"
#include "ir/passes.h"
#include "os/clock.h"
#include "os/i18n.h"
#include "os/system.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

static _Atomic uint64_t compile_nanoseconds;

uint64_t cpu_compile_nanoseconds(void) { return compile_nanoseconds; }

static const char *processor_name(void) {
    const char *name = getenv("HEDDLE_PROCESSOR");
    return name && *name ? name : "native";
}

/* A cache in a home folder can be shared by different machines. */
static void describe_processor(Text *key) {
    text_printf(key, "%s ", processor_name());
    if (strcmp(processor_name(), "native") != 0) return;
    text_printf(key, "%lx %lx ", getauxval(AT_HWCAP), getauxval(AT_HWCAP2));
#ifdef __x86_64__
    unsigned model = 0, unused = 0, features[5] = {0};
    __get_cpuid(1, &model, &unused, &features[0], &features[1]);
    __get_cpuid_count(7, 0, &unused, &features[2], &features[3], &features[4]);
    text_printf(key, "%x %x %x %x %x %x ", model, features[0], features[1], features[2], features[3], features[4]);
#endif
}

/* Not by the inode, which differs between machines that could share the kernel. */
static void describe_version(Text *key, const char *path) {
    struct stat version = {0};
    stat(path, &version);
    text_printf(key, "%lld %lld.%ld ", (long long)version.st_size, (long long)version.st_mtim.tv_sec,
                version.st_mtim.tv_nsec);
}

static void append_ptx(Text *to, const CpuKernel *kernel) {
    const CpuModule *module = kernel->module;
    ptx_write_excerpt(module->ptx, &module->outline, (uint32_t)(kernel->function - module->ir->functions.items), to);
}

static Digest key_of(const CpuKernel *kernel, Variant variant, const char *compiler) {
    Text key = {0};
    describe_processor(&key);
    describe_version(&key, compiler);
    char *llvm = install_path(HEDDLE_LLVM_LIBRARY);
    describe_version(&key, llvm);
    free(llvm);
    text_printf(&key, "%s %s ", HEDDLE_VERSION, kernel->function->symbol);
    text_append(&key, (const char *)&variant, sizeof variant);
    append_ptx(&key, kernel);
    Digest digest = digest_of(&key);
    text_free(&key);
    return digest;
}

static void explain_failure(const CpuKernel *kernel, const char *compiler, int status, Text *output, Text *error) {
    while (output->length && output->data[output->length - 1] == '\n') output->data[--output->length] = '\0';
    if (status < 0)
        text_printf(error, _("cannot run %s (%s): build heddle with LLVM 19 to run kernels on the CPU"), compiler,
                    strerror(errno));
    else if (status == 1)
        text_printf(error, "%s", text_string(output));
    else
        text_printf(error, _("the kernel compiler failed on `%s` with status %d. %s"), kernel->traits.name, status,
                    text_string(output));
}

static void cannot_write(const char *path, Text *error) {
    text_printf(error, _("cannot write %s (%s): set HEDDLE_CACHE to a folder with room"), path, strerror(errno));
}

static void run_compiler(const CpuKernel *kernel, Variant variant, const char *compiler, const char *path,
                         Text *error) {
    char *source = format_string("%s.ptx", path), numbers[11][24];
    ProvedProperties partly = variant.partly;
    uint64_t values[] = {variant.block.x,      variant.block.y,  variant.block.z,     variant.checks,
                         variant.flags,        variant.proved,   partly.in_bounds,    partly.race_free,
                         partly.reads_written, partly.accounted, variant.safe_hazards};
    for (size_t i = 0; i < COUNT_OF(values); i++) snprintf(numbers[i], sizeof numbers[i], "%" PRIu64, values[i]);
    const char *const command[] = {compiler,   source,      kernel->function->symbol,
                                   numbers[0], numbers[1],  numbers[2],
                                   numbers[3], numbers[4],  numbers[5],
                                   numbers[6], numbers[7],  numbers[8],
                                   numbers[9], numbers[10], processor_name(),
                                   path,       NULL};
    Text ptx = {0};
    append_ptx(&ptx, kernel);
    if (file_write_whole(source, ptx.data, ptx.length)) {
        Text output = {0};
        int status = process_run(command, &output);
        if (!status && passes_to_print()) fputs(text_string(&output), stderr);
        if (status) explain_failure(kernel, compiler, status, &output, error);
        text_free(&output);
    } else {
        cannot_write(source, error);
    }
    text_free(&ptx);
    free(source);
}

static void summarise_sites(Compiled *code) {
    code->may_fail = false;
    for (const Site *site = code->sites; site < code->sites + code->info->site_count; site++) {
        code->waits |= site->kind == SITE_WAIT;
        bool is_safe = site->flags & SITE_IS_PROVED ? !(site->flags & SITE_STORES_RESULT) : site->kind == SITE_BARRIER;
        code->may_fail |= site != code->sites && !is_safe;
        code->talks_to_host |= site_may_talk_to_host(site);
        code->has_system_atomics |= site->spaces & SPACE_GLOBAL && site->mods & MOD_SYSTEM_SCOPE;
    }
}

Compiled compiled_under_proof(const Compiled *code, Variant wanted) {
    Site *sites = xcalloc(code->info->site_count, sizeof *sites);
    for (uint32_t i = 0; i < code->info->site_count; i++) {
        sites[i] = code->sites[i];
        if (sites[i].elements) sites[i].flags |= proved_site_flags(sites[i].origins, wanted.proved, wanted.partly);
    }
    Compiled view = *code;
    view.sites = sites;
    summarise_sites(&view);
    return view;
}

static Compiled *open_compiled(const char *path, Variant variant) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const KernelInfo *info = library ? dlsym(library, INFO_SYMBOL) : NULL;
    if (!info) return NULL;
    Compiled *code = xcalloc(1, sizeof *code);
    *code = (Compiled){.variant = variant,
                       .library = library,
                       .info = info,
                       .sites = dlsym(library, SITES_SYMBOL),
                       .origins = dlsym(library, ORIGINS_SYMBOL),
                       .step = (StepFunction *)dlsym(library, STEP_SYMBOL),
                       .block = (BlockFunction *)dlsym(library, BLOCK_SYMBOL)};
    summarise_sites(code);
    return code;
}

/* The loader trusts a file: one that is cut short would crash it, and a changed byte would run. */
static Compiled *open_if_intact(const char *path, const Digest *key, Variant variant) {
    Text bytes = {0};
    Compiled *code = sealed_read(path, key, &bytes) ? open_compiled(path, variant) : NULL;
    if (code) utimensat(AT_FDCWD, path, NULL, 0); /* what was used longest ago is removed first */
    text_free(&bytes);
    return code;
}

static Compiled *compile_and_keep(const CpuKernel *kernel, Variant variant, const char *compiler, const Digest *key,
                                  const char *path, Text *error) {
    CacheEntry scratch;
    if (!entry_make(&scratch, "kernels")) {
        cannot_write(path, error);
        return NULL;
    }
    char *made = format_string("%s/%s.so", scratch.path, key->hex);
    Text problem = {0}, bytes = {0};
    status_compiling_kernel(kernel->traits.name);
    run_compiler(kernel, variant, compiler, made, &problem);
    status_idle();
    if (linker_ran_out_of_room(made)) cannot_write(made, &problem);
    Compiled *code = NULL;
    if (file_read(made, &bytes)) { /* a program that ignores SIGCHLD loses the status, so the file decides */
        if (sealed_write(path, key, &bytes)) code = open_compiled(path, variant); /* there gdb and perf find it */
        if (!code) code = open_compiled(made, variant);
    }
    const char *reason = code ? NULL : problem.length ? text_string(&problem) : dlerror();
    if (!code) text_printf(error, "%s", reason ? reason : _("cannot load the compiled kernel"));
    entry_release(&scratch);
    text_free(&bytes);
    text_free(&problem);
    free(made);
    return code;
}

static Compiled *load(const CpuKernel *kernel, Variant variant, bool may_compile, Text *error) {
    char *folder = cache_folder("kernels");
    if (!folder) {
        text_printf(error, _("cannot make a cache folder (%s): set HEDDLE_CACHE to one that can be written"),
                    strerror(errno));
        return NULL;
    }
    char *compiler = install_path("libexec/heddle/heddle-kernelc");
    Digest key = key_of(kernel, variant, compiler);
    char *path = format_string("%s/%s.so", folder, key.hex);
    Compiled *code = passes_to_print() ? NULL : open_if_intact(path, &key, variant);
    if (!code && may_compile) {
        code = compile_and_keep(kernel, variant, compiler, &key, path, error);
        cache_grew(folder, disk_usage(path));
    }
    free(path);
    free(compiler);
    free(folder);
    return code;
}

const Compiled *kernel_cached(CpuKernel *kernel, Variant variant) {
    uint64_t started = clock_nanoseconds();
    Text ignored = {0};
    Compiled *code = load(kernel, variant, false, &ignored);
    text_free(&ignored);
    compile_nanoseconds += clock_nanoseconds() - started;
    if (code) VEC_ADD(kernel->variants, code);
    return code;
}

const Compiled *kernel_compiled(CpuKernel *kernel, Variant variant, Text *error) {
    FOR_EACH (code, kernel->variants)
        if (memcmp(&(*code)->variant, &variant, sizeof variant) == 0) return *code;
    uint64_t started = clock_nanoseconds();
    Compiled *code = load(kernel, variant, true, error);
    if (!code && says_no_room(text_string(error)) && cache_use_spare()) {
        text_free(error);
        code = load(kernel, variant, true, error);
    }
    compile_nanoseconds += clock_nanoseconds() - started;
    if (code) VEC_ADD(kernel->variants, code);
    return code;
}

void kernel_free_variants(CpuKernel *kernel) {
    FOR_EACH (demand, kernel->demands) {
        free((void *)(*demand)->general.sites);
        free(*demand);
    }
    FOR_EACH (code, kernel->variants) {
        dlclose((*code)->library);
        free(*code);
    }
    VEC_FREE(kernel->demands);
    VEC_FREE(kernel->variants);
}
