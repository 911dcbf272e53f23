#include "os/workers.h"

#include "base/memory.h"
#include "base/sanitizers.h"
#include "os/capacity.h"
#include "os/counter.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { MAX_WORKERS = 1024, STACK_BYTES = 64 << 20, SIGNAL_STACK_BYTES = 256 << 10 };
/* Under `ulimit -v`. The C library reserves a heap for each thread. */
enum { MIN_STACK_BYTES = 8 << 20, SHARE_OF_STACK = 64, THREAD_HEAP_BYTES = 64 << 20 };

typedef struct {
    Counter offered; /* turns */
    _Atomic uint64_t taken;
} Helper;

static struct {
    Helper helper[MAX_WORKERS];
    Counter finished;
    atomic_uint unfinished;
    unsigned helpers;
    pid_t owner; /* a child of fork has none of the threads */
    void (*work)(void *context, unsigned index);
    void *context;
} pool;

/* Returns the turn, whoever took it. */
static uint64_t take_turn(Helper *helper) {
    uint64_t turn = helper->offered.value;
    if (helper->taken != turn - 1 || !atomic_compare_exchange_strong(&helper->taken, &(uint64_t){turn - 1}, turn))
        return turn;
    pool.work(pool.context, (unsigned)(helper - pool.helper));
    if (atomic_fetch_sub(&pool.unfinished, 1) == 1) counter_advance(&pool.finished, pool.finished.value + 1);
    return turn;
}

static void *serve(void *helper) {
    for (uint64_t turn = 0;; turn = take_turn(helper)) counter_await(&((Helper *)helper)->offered, turn + 1);
    return NULL;
}

typedef struct {
    void *(*run)(void *);
    void *argument;
} Job;

static void *enter_thread(void *passed) {
    own_work_begin();
    Job job = *(Job *)passed;
    free(passed);
    char signal_stack[SIGNAL_STACK_BYTES]; /* at the top of the stack, so a kernel that overflows it is still caught */
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    fesetenv(FE_DFL_ENV); /* the host's rounding mode and its -ffast-math are no concern of a GPU's */
    return job.run(job.argument);
}

static uint64_t stack_bytes(void) {
    uint64_t share = addresses_left() / SHARE_OF_STACK;
    return MAX(MIN(STACK_BYTES, share), MIN_STACK_BYTES);
}

uint64_t worker_addresses(void) { return stack_bytes() + THREAD_HEAP_BYTES; }

bool workers_start_thread(void *(*run)(void *), void *argument) {
    sigset_t blocked, before; /* the program's own signals belong to its own threads */
    sigfillset(&blocked);
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < COUNT_OF(faults); i++) sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes());
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread;
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    Job *job = xcalloc(1, sizeof *job);
    *job = (Job){run, argument};
    int error = pthread_create(&thread, &attributes, enter_thread, job);
    if (error) free(job);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    errno = error;
    return !error;
}

static bool start_helper(Helper *helper) {
    helper->offered.value = helper->taken = 0;
    return workers_start_thread(serve, helper);
}

/* The floating-point control register, without its status bits. */
#if defined(__x86_64__)
enum { USUAL_CONTROL = 0x1f80, FLUSH_BITS = 0x8040 };
static uint64_t get_control(void) { return __builtin_ia32_stmxcsr() & ~0x3fU; }
static void set_control(uint64_t control) { __builtin_ia32_ldmxcsr((unsigned)control); }
#else
enum { USUAL_CONTROL = 0, FLUSH_BITS = 1 << 24 };
static uint64_t get_control(void) {
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}
static void set_control(uint64_t control) { __asm__ volatile("msr fpcr, %0" : : "r"(control)); }
#endif

bool workers_could_include_caller(void) { return get_control() == USUAL_CONTROL; }

void workers_flush_to_zero(bool on) { set_control(USUAL_CONTROL | (on ? FLUSH_BITS : 0)); }

unsigned workers_available(unsigned wanted) {
    if (wanted <= 1) return 1;
    pid_t process = getpid();
    if (pool.owner != process) {
        pool.owner = process;
        pool.helpers = 0;
    }
    while (pool.helpers + 1 < MIN(wanted, MAX_WORKERS) && start_helper(&pool.helper[pool.helpers + 1])) pool.helpers++;
    return MIN(wanted, pool.helpers + 1);
}

void workers_run(unsigned count, void (*work)(void *context, unsigned index), void *context) {
    if (count <= 1) {
        work(context, 0);
        return;
    }
    uint64_t finished = pool.finished.value;
    pool.work = work;
    pool.context = context;
    atomic_store(&pool.unfinished, count - 1);
    for (unsigned i = 1; i < count; i++) counter_advance(&pool.helper[i].offered, pool.helper[i].offered.value + 1);
    work(context, 0);
    for (unsigned i = 1; i < count; i++) take_turn(&pool.helper[i]); /* waking takes longer than a short launch */
    counter_await(&pool.finished, finished + 1);
}
