#include "runtime/signals.h"

#include "check/host/calls.h"
#include "check/watch/watch.h"
#include "core/call_site.h"
#include "diag/display.h"
#include "diag/source.h"
#include "os/i18n.h"
#include "runtime/handlers.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __aarch64__
static bool instruction_writes(uint32_t code) {
    enum { LOADS = 1 << 22, EXTENDS_SIGN = 1 << 23, IS_VECTOR = 1 << 26 };
    if ((code & 0xffffffe0) == 0xd50b7420 || code >> 25 == 0x72) return true; /* dc zva, and SVE's stores */
    if ((code & 0x0a000000) != 0x08000000) return false;                      /* no load or store */
    if ((code & 0x3f200c00) == 0x38200000) return (code & 0xf000) != 0xc000;  /* atomic updates, but for ldapr */
    if ((code & 0x3fa00000) == 0x08a00000) return true;                       /* cas */
    if ((code & 0x3b000000) == 0x18000000) return false;                      /* a load of a literal */
    bool is_one_integer = (code & (0x38000000 | IS_VECTOR)) == 0x38000000;
    return !(code & (is_one_integer ? LOADS | EXTENDS_SIGN : LOADS));
}
#endif

/* false also where the processor does not say. */
static bool is_write(const ucontext_t *context, uint64_t address) {
    (void)address;
#if defined(__x86_64__)
    return context->uc_mcontext.gregs[REG_ERR] & 2;
#elif defined(__aarch64__)
    const unsigned char *next = context->uc_mcontext.__reserved;
    for (const struct _aarch64_ctx *record; (record = (const void *)next)->size; next += record->size)
        if (record->magic == ESR_MAGIC) return ((const struct esr_context *)record)->esr & 0x40;
    uint64_t next_code = context->uc_mcontext.pc; /* emulators leave that record out */
    return next_code != address && instruction_writes(*(const uint32_t *)as_pointer(next_code));
#else
    (void)context;
    return false;
#endif
}

/* Not a finding, since it is no fault of the device's; but a line is better than none. */
static void say_where_it_crashed(void) {
    SrcLoc at = caller_location();
    if (!at.file) return;
    const char *call = api_thread.depth ? api_thread.name : NULL;
    const char *file = source_shown_name(at.file);
    if (!call)
        display_say(_("the host crashed at %s:%u"), file, at.line);
    else if (strstr(call, "Malloc"))
        display_say(
            _("the host crashed at %s:%u, on a pointer given to %s; it needs the address of a pointer, with `&`"), file,
            at.line, call);
    else
        display_say(_("the host crashed at %s:%u, on a pointer given to %s"), file, at.line, call);
}

static bool claim_fault(const siginfo_t *info, void *context, bool is_fatal) {
    if (!runtime.checks) return false;
    bool is_explained = false;
    uint64_t address = (uintptr_t)info->si_addr;
    if (info->si_code > 0) {
        bool is_protected = info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR;
        if (is_protected && watch_claim_fault(address, is_write(context, address), context)) return true;
        /* The program is about to crash; what its kernels did wrong may be why. */
        if (runtime.process == getpid() && runtime.device->settle) runtime.device->settle();
        is_explained = check_host_fault(runtime.checker, address, is_write(context, address));
        if (is_explained && ftrylockfile(stdout) == 0) {
            fflush(stdout);
            funlockfile(stdout);
        }
    }
    if (is_fatal && !is_explained) say_where_it_crashed();
    return false;
}

/* A failed assert on the host is often the first sign of what a queued kernel did wrong. */
static void on_abort(int number) {
    if (runtime.process == getpid()) runtime.device->settle();
    die_by_signal(number);
}

static void catch_unless_taken(int number, void (*handler)(int)) {
    struct sigaction current;
    if (sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_DFL)
        sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
}

void signals_catch_faults(void) {
    if (runtime.device->kind == DEVICE_GPU && !runtime.checks) return;
    handlers_install(runtime.device->claim_fault, claim_fault);
    if (runtime.checks && runtime.device->settle) catch_unless_taken(SIGABRT, on_abort);
}

/* Not all of this is safe in a signal handler. The program is ending anyway, and the alarm sees to it that it does. */
static void on_stop(int number) {
    signal(number, SIG_DFL);
    signal(SIGALRM, SIG_DFL);
    alarm(2);
    const char *cause = number == SIGINT ? _("interrupted") : _("the time limit has expired");
    bool can_interrupt = runtime.process == getpid() && runtime.device->interrupt;
    if (!(can_interrupt && runtime.device->interrupt(cause)) && number != SIGINT) {
        SrcLoc at = caller_location();
        if (at.file)
            display_say(_("%s while the host was at %s:%u"), cause, source_shown_name(at.file), at.line);
        else
            display_say(_("%s in host code"), cause);
    }
    if (ftrylockfile(stdout) == 0) fflush(stdout);
    die_by_signal(number == SIGINT ? SIGINT : SIGKILL);
}

void signals_catch_stops(void) {
    catch_unless_taken(SIGINT, on_stop);
    if (runtime.settings.has_timeout) catch_unless_taken(TIMEOUT_SIGNAL, on_stop);
}
