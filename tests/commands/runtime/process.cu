// What else a process does while it uses the runtime. The argument picks one.
#include <csignal>
#include <cstdio>
#include <string>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void store(int *out, int value) { *out = value; }

static int round_trip(int value) {
    int *shared;
    if (cudaError_t status = cudaMallocManaged(&shared, sizeof(int))) return -status;
    *shared = 0;
    store<<<1, 1>>>(shared, value);
    cudaDeviceSynchronize();
    value = *shared;
    cudaFree(shared);
    return value;
}

static int status_of(pid_t child) {
    int status;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void forks() {
    pid_t child = fork();
    if (!child) exit(round_trip(7));
    printf("%d ", status_of(child));
    printf("%d ", round_trip(8));
    fflush(stdout);
    int *shared;
    cudaMallocManaged(&shared, sizeof(int));
    volatile bool stop = false;
    std::thread busy([&] {
        while (!stop) round_trip(1);
    });
    int refused = 0;
    for (int i = 0; i < 20; i++) {
        if (!(child = fork())) exit(write(-1, shared, 1) < 0 && round_trip(1) == -cudaErrorInitializationError);
        refused += status_of(child);
    }
    stop = true;
    busy.join();
    printf("%d %d", refused, round_trip(9));
    cudaFree(shared);
}

static char *own_page;
static volatile sig_atomic_t own_faults;

static void open_own_page(int, siginfo_t *info, void *) {
    if (info->si_addr != own_page) _exit(40);
    own_faults++;
    mprotect(own_page, 1, PROT_READ | PROT_WRITE);
}

// On a stack as small as test frameworks give theirs, with nothing mapped below it.
static void install_handler() {
    enum { GUARD = 1 << 20, STACK = 16 << 10 };
    own_page = (char *)mmap(nullptr, GUARD + STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(own_page + GUARD, STACK, PROT_READ | PROT_WRITE);
    stack_t stack = {own_page + GUARD, 0, STACK};
    sigaltstack(&stack, nullptr);
    struct sigaction action = {}, old;
    action.sa_sigaction = open_own_page;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(SIGSEGV, &action, &old);
    printf("%d ", old.sa_handler == SIG_DFL);
}

static void handler(bool is_first) {
    if (is_first) install_handler();
    int *shared;
    cudaMallocManaged(&shared, sizeof(int));
    store<<<1, 1>>>(shared, 5);
    if (!is_first) install_handler();
    own_faults = *shared == 1; // too early
    cudaDeviceSynchronize();
    *(volatile char *)own_page = 1;
    printf("%d %d", *shared, own_faults);
    cudaFree(shared);
}

static void kernel_fault() {
    round_trip(1);
    signal(SIGSEGV, [](int) { _exit(40); });
    store<<<1, 1>>>(nullptr, 1);
    printf("%d", cudaDeviceSynchronize());
}

static void one_shot() {
    round_trip(1);
    struct sigaction action = {};
    action.sa_handler = [](int) { own_faults = write(1, "once", 4); };
    action.sa_flags = SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);
    *(volatile char *)own_page = 1;
}

static void all_blocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    printf("%d", round_trip(6));
}

static void timer() {
    struct sigaction action = {};
    action.sa_handler = [](int) { own_faults = write(-1, "tick", 4); };
    sigaction(SIGALRM, &action, nullptr);
    itimerval often = {{0, 100}, {0, 100}};
    setitimer(ITIMER_REAL, &often, nullptr);
    int sum = 0;
    for (int i = 0; i < 1000; i++) sum += round_trip(1);
    printf("%d %d", sum, own_faults);
}

struct Owner {
    int *memory = nullptr;
    cudaStream_t stream = nullptr;
    void fill() { cudaMalloc(&memory, sizeof(int)), cudaStreamCreate(&stream), store<<<1, 1, 0, stream>>>(memory, 4); }
    ~Owner() {
        int value = 0;
        if (memory) cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
        if (memory) printf("%d ", value + cudaStreamDestroy(stream) + cudaFree(memory));
    }
};

static Owner global_owner;

static void destructors() {
    static Owner local_owner;
    thread_local Owner threads_owner;
    global_owner.fill(), local_owner.fill(), threads_owner.fill();
}

static void host_overrun() {
    int *device, *host = new int[4];
    cudaMalloc(&device, 64);
    cudaMemset(device, 0, 64);
    cudaMemcpy(host, device, 64, cudaMemcpyDeviceToHost);
}

int main(int, char **words) {
    std::string mode = words[1];
    if (mode == "fork") forks();
    if (mode == "handler first" || mode == "handler later") handler(mode == "handler first");
    if (mode == "kernel fault") kernel_fault();
    if (mode == "one shot") one_shot();
    if (mode == "all blocked") all_blocked();
    if (mode == "timer") timer();
    if (mode == "destructors") destructors();
    if (mode == "host overrun") host_overrun();
}
