#include "runtime/handlers.h"

#include "base/memory.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A handler that displaced heddle's may pass faults back to it. So heddle gets in front again with another function,
 * which has another action behind it. */
enum { LAYERS = 4, ROOMY_STACK_BYTES = 1 << 20, ENOUGH_STACK_BYTES = 128 << 10 };

typedef void Handler(int number, siginfo_t *info, void *context);

static const int fault_signals[] = {SIGSEGV, SIGBUS};

static struct {
    void (*escape)(void);
    FaultClaimer *claim;
    bool stands_in;
    atomic_flag is_busy;
    struct {
        unsigned layers;
        struct sigaction behind[LAYERS];
    } signals[COUNT_OF(fault_signals)];
} chain = {.is_busy = ATOMIC_FLAG_INIT};

/* The C library's other name for it, which sanitizers do not take either. */
int system_sigaction(int number, const struct sigaction *action, struct sigaction *old) __asm__("__sigaction");

static int set_mask(int how, const sigset_t *mask, sigset_t *old) {
    return (int)syscall(SYS_rt_sigprocmask, how, mask, old, _NSIG / CHAR_BIT);
}

/* Handlers may take this lock, so its holder takes no signal. */
static void lock_chain(sigset_t *before) {
    sigset_t all;
    sigfillset(&all);
    set_mask(SIG_SETMASK, &all, before);
    while (atomic_flag_test_and_set(&chain.is_busy)) sched_yield();
}

static void unlock_chain(const sigset_t *before) {
    atomic_flag_clear(&chain.is_busy);
    set_mask(SIG_SETMASK, before, NULL);
}

static void unlock_in_child(void) { atomic_flag_clear(&chain.is_busy); }

void die_by_signal(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    system_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    set_mask(SIG_UNBLOCK, &only, NULL);
    raise(number);
}

typedef struct {
    const siginfo_t *info;
    void *context;
    bool is_fatal, is_claimed;
} Fault;

static void offer(Fault *fault) { fault->is_claimed = chain.claim(fault->info, fault->context, fault->is_fatal); }

/* An unwinder can walk back through this call. */
void call_on_stack(Fault *fault, void (*function)(Fault *), void *top);
#define STACK_SWITCH(body)                                                                                             \
    __asm__(".pushsection .text\n.balign 16\n.globl call_on_stack\n.hidden call_on_stack\n"                            \
            ".type call_on_stack, %function\ncall_on_stack:\n.cfi_startproc\n" body "ret\n.cfi_endproc\n.popsection")
#if defined(__x86_64__)
STACK_SWITCH("push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
             "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa %rsp, 8\n");
#elif defined(__aarch64__)
STACK_SWITCH("stp x29, x30, [sp, -16]!\nmov x29, sp\n.cfi_def_cfa x29, 16\n.cfi_offset x29, -16\n.cfi_offset x30, -8\n"
             "mov sp, x2\nblr x1\nmov sp, x29\nldp x29, x30, [sp], 16\n");
#else
void call_on_stack(Fault *fault, void (*function)(Fault *), void *top) {
    (void)top;
    function(fault);
}
#endif

/* Finding a line and wording a finding need more than the few pages that programs give their handlers. */
static void offer_with_room(Fault *fault) {
    const stack_t *given = &((ucontext_t *)fault->context)->uc_stack;
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)given->ss_sp;
    char *stack = room < MIN(given->ss_size, ENOUGH_STACK_BYTES)
                      ? mmap(NULL, ROOMY_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : NULL;
    if (stack == MAP_FAILED) out_of_memory();
    if (!stack) {
        offer(fault);
        return;
    }
    sigset_t all, before; /* another handler would take the program's stack for unused */
    sigfillset(&all);
    set_mask(SIG_BLOCK, &all, &before);
    call_on_stack(fault, offer, stack + ROOMY_STACK_BYTES);
    set_mask(SIG_SETMASK, &before, NULL);
    munmap(stack, ROOMY_STACK_BYTES);
}

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void handle(unsigned layer, int number, siginfo_t *info, void *context) {
    if (chain.escape) chain.escape();
    int saved_errno = errno;
    struct sigaction *behind = &chain.signals[number == SIGBUS].behind[layer];
    sigset_t before;
    lock_chain(&before);
    struct sigaction next = *behind;
    unlock_chain(&before);
    if (next.sa_handler == SIG_IGN && info->si_code <= 0) return; /* sent by a process, so it can be ignored */
    Fault fault = {info, context, !has_handler(&next), false};
    offer_with_room(&fault);
    errno = saved_errno;
    if (fault.is_claimed) return;
    if (fault.is_fatal) die_by_signal(number);

    /* What the system would have done before calling it. Returning restores the mask. */
    if (next.sa_flags & SA_RESETHAND) {
        lock_chain(&before);
        behind->sa_handler = SIG_DFL;
        unlock_chain(&before);
    }
    if (!(next.sa_flags & SA_NODEFER)) sigaddset(&next.sa_mask, number);
    set_mask(SIG_BLOCK, &next.sa_mask, NULL);
    if (next.sa_flags & SA_SIGINFO)
        next.sa_sigaction(number, info, context);
    else
        next.sa_handler(number);
}

#define LAYER(index)                                                                                                   \
    static void layer_##index(int number, siginfo_t *info, void *context) { handle(index, number, info, context); }
LAYER(0)
LAYER(1)
LAYER(2)
LAYER(3)
static Handler *const layers[LAYERS] = {layer_0, layer_1, layer_2, layer_3};

/* LAYERS if it is not heddle's. */
static unsigned layer_of(const struct sigaction *action) {
    unsigned layer = 0;
    while (layer < LAYERS && action->sa_sigaction != layers[layer]) layer++;
    return layer;
}

static unsigned layer_in_front(int number) {
    struct sigaction current;
    return system_sigaction(number, NULL, &current) == 0 ? layer_of(&current) : LAYERS;
}

static bool get_in_front(int number) {
    if (layer_in_front(number) < LAYERS) return true;
    sigset_t before;
    lock_chain(&before);
    __typeof__(&chain.signals[0]) own = &chain.signals[number == SIGBUS];
    bool has_layer = own->layers < LAYERS;
    if (has_layer) {
        struct sigaction action = {.sa_sigaction = layers[own->layers],
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
        system_sigaction(number, &action, &own->behind[own->layers++]);
    }
    unlock_chain(&before);
    return has_layer;
}

bool handlers_stay_in_front(void) { return chain.claim && (chain.stands_in || get_in_front(SIGSEGV)); }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int sigaction(int number, const struct sigaction *action,
                                                     struct sigaction *old) {
    if (number != SIGSEGV && number != SIGBUS) return system_sigaction(number, action, old);
    struct sigaction wanted = action ? *action : (struct sigaction){0}, replaced;
    sigset_t before;
    lock_chain(&before);
    unsigned layer = layer_of(&wanted) < LAYERS ? LAYERS : layer_in_front(number);
    if (layer == LAYERS) {
        system_sigaction(number, action ? &wanted : NULL, &replaced);
    } else {
        replaced = chain.signals[number == SIGBUS].behind[layer];
        if (action) chain.signals[number == SIGBUS].behind[layer] = wanted;
    }
    unlock_chain(&before);
    if (old) *old = replaced;
    return 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags) {
    struct sigaction old;
    if (handler == SIG_ERR) errno = EINVAL;
    bool is_set =
        handler != SIG_ERR && !sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old);
    return is_set ? old.sa_handler : SIG_ERR;
}

/* The C library's own remembers what siginterrupt said. */
__attribute__((visibility("default"))) sighandler_t signal(int number, sighandler_t handler) {
    return number == SIGSEGV || number == SIGBUS ? set_handler(number, handler, SA_RESTART) : ssignal(number, handler);
}

/* What `signal` means in strict ISO C. */
__attribute__((visibility("default"))) sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}

/* A fault that is blocked ends the process, and programs block every signal in threads that use watched pages. */
__attribute__((visibility("default"))) int sigprocmask(int how, const sigset_t *mask, sigset_t *old) {
    sigset_t allowed;
    sigfillset(&allowed); /* less the C library's own */
    if (how != SIG_UNBLOCK) sigdelset(&allowed, SIGSEGV);
    if (mask) sigandset(&allowed, &allowed, mask);
    return set_mask(how, mask ? &allowed : NULL, old);
}

__attribute__((visibility("default"))) int pthread_sigmask(int how, const sigset_t *mask, sigset_t *old) {
    int saved_errno = errno, error = sigprocmask(how, mask, old) ? errno : 0;
    errno = saved_errno;
    return error;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void handlers_install(void (*escape)(void), FaultClaimer *claim) {
    Dl_info own, found;
    chain.escape = escape;
    chain.claim = claim;
    chain.stands_in =
        dladdr(&chain, &own) && dladdr(dlsym(RTLD_DEFAULT, "sigaction"), &found) && own.dli_fbase == found.dli_fbase;
    if (pthread_atfork(NULL, NULL, unlock_in_child)) out_of_memory();
    for (size_t i = 0; i < COUNT_OF(fault_signals); i++) get_in_front(fault_signals[i]);
}
