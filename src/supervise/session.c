#include "supervise/session.h"

#include "diag/display.h"
#include "diag/inbox.h"
#include "diag/journal.h"
#include "diag/members.h"
#include "diag/suppression_rules.h"
#include "formats/formats.h"
#include "formats/suppressions.h"
#include "os/descendants.h"
#include "os/i18n.h"
#include "os/launcher.h"
#include "os/system.h"
#include "supervise/gaps.h"
#include "supervise/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ABANDONED_SIGNAL (SIGRTMAX - 4) /* the process that the supervisor was forked from has been killed */

static const double grace_seconds = 3; /* for a program to say where it stands */
static const double longest_nap_seconds = 3600;

typedef struct {
    const RunOptions *options;
    const Tool *tool; /* may be NULL */
    const char *path;
    DeviceChoice built_for;
    json_t *suppressions; /* as asked for */
    int journal;
    pid_t child;
    pid_t group; /* for the child, if the supervisor has left it; else 0 */
    sigset_t awaited, mask_before;
    struct sigaction child_action_before;
    int stop_signal; /* the last that asked the run to end */
    bool timed_out, is_command, is_unfinished, is_nested;
} Session;

static _Noreturn void relay_signals(pid_t supervisor, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(supervisor, &status, WNOHANG) == 0) {
        siginfo_t info;
        int received = sigwaitinfo(awaited, &info);
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL) kill(supervisor, received);
    }
    _exit(exit_status_of(status));
}

/* Keeps the supervisor alive when the process that the user or a launcher started is killed, so that it can end the
 * run's other processes and write a rank's report. When one rank fails, mpirun kills the process group of every other,
 * often with no time between SIGTERM and SIGKILL. So the supervisor leaves that group, and the program stays in it.
 * Forks, and returns only in the child, with the group for the program to join; 0 if it could not fork. The parent
 * passes on the signals of `awaited`, and exits as the child does. */
static pid_t leave_process_group(const sigset_t *awaited) {
    pid_t group = getpgrp(), front = getpid();
    pid_t supervisor = group ? fork() : -1; /* a group from outside a container cannot be joined */
    if (supervisor < 0) return 0;
    if (supervisor) relay_signals(supervisor, awaited);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, ABANDONED_SIGNAL);
    if (getppid() != front) raise(ABANDONED_SIGNAL);
    return group;
}

/* From here on signals wait for await_child, and this may be a child of the process that called. */
static void become_supervisor(Session *session) {
    const int signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, ABANDONED_SIGNAL};
    sigemptyset(&session->awaited);
    for (size_t i = 0; i < COUNT_OF(signals); i++) sigaddset(&session->awaited, signals[i]);
    sigprocmask(SIG_BLOCK, &session->awaited, &session->mask_before);
    static const int from_writing[] = {SIGPIPE, SIGXFSZ, SIGTTOU};
    sigset_t unwanted;
    sigemptyset(&unwanted);
    for (size_t i = 0; i < COUNT_OF(from_writing); i++) sigaddset(&unwanted, from_writing[i]);
    if (session->is_nested) sigaddset(&unwanted, TIMEOUT_SIGNAL); /* the outer run sends it to every process */
    sigprocmask(SIG_BLOCK, &unwanted, NULL);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &session->child_action_before);
    session->group = leave_process_group(&session->awaited);
    descendants_adopt();
}

/* Returns in both processes, like fork. false, with errno, if there is no child. */
static bool session_fork(Session *session) {
    const RunOptions *options = session->options;
    RunSettings settings = {.device = session->built_for == DEVICE_AUTO ? options->device : session->built_for,
                            .checks = options->checks,
                            .threads = options->threads,
                            .fail_on = options->fail_on,
                            .has_timeout = options->timeout > 0,
                            .wants_launches = options->reports.count > 0 || options->profile,
                            .wants_profile = options->profile,
                            .has_colour = display_has_colour()};
    FOR_EACH (report, options->reports) settings.wants_page |= ends_with(*report, ".html");
    if (session->is_nested) {
        const RunSettings *outer = journal_settings();
        settings.has_timeout |= outer->has_timeout;
        settings.wants_launches |= outer->wants_launches;
        settings.wants_page |= outer->wants_page;
        settings.wants_profile |= outer->wants_profile;
        settings.has_colour = outer->has_colour;
    }
    session->journal = journal_create(&settings, session->suppressions);
    if (session->journal < 0) return false;

    session->child = fork();
    if (session->child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a supervisor that is killed leaves no program running */
        unsetenv(INBOX_VARIABLE);         /* whoever starts a run of its own judges it too */
        if (session->group) setpgid(0, session->group);
        sigaction(SIGCHLD, &session->child_action_before, NULL);
        sigprocmask(SIG_SETMASK, &session->mask_before, NULL);
    }
    return session->child >= 0;
}

/* Adopted processes end too. */
static bool child_has_ended(const Session *session, int *status) {
    pid_t ended;
    while ((ended = waitpid(-1, status, WNOHANG)) > 0 && ended != session->child) continue;
    return ended != 0;
}

static void pass_on(Session *session, int signal_number) {
    bool is_stop = signal_number != SIGUSR1 && signal_number != SIGUSR2;
    if (is_stop) session->stop_signal = signal_number;
    if (is_stop && session->is_command)
        descendants_signal(signal_number); /* a shell would keep it from the program that it waits for */
    else
        kill(session->child, signal_number);
}

/* heddle was killed. Only a rank still reports, and its launcher is about to return, so there is no time to wait. */
static int abandon(const Session *session) {
    kill(session->child, SIGKILL);
    descendants_signal(SIGKILL);
    if (!session->options->reports.count || launcher_rank().count <= 1) _exit(EXIT_FAILURE);
    return W_EXITCODE(0, SIGKILL);
}

/* Passes signals on and enforces the time limit until the child ends. Returns its wait status. */
static int await_child(Session *session) {
    RunOptions clock = *session->options;
    int status = 0;
    while (!child_has_ended(session, &status)) {
        double left = run_options_seconds_left(&clock);
        if (left == 0) {
            int stop = session->timed_out ? SIGKILL : TIMEOUT_SIGNAL;
            if (session->is_command)
                descendants_signal(stop);
            else
                kill(session->child, stop);
            session->timed_out = true;
            clock.timeout += grace_seconds;
            continue;
        }
        if (left < 0 || left > longest_nap_seconds) left = longest_nap_seconds;
        struct timespec nap = {.tv_sec = (time_t)left, .tv_nsec = (long)((left - (double)(time_t)left) * 1e9)};
        siginfo_t info;
        int received = sigtimedwait(&session->awaited, &info, &nap);
        if (received == ABANDONED_SIGNAL) return abandon(session);
        /* What the terminal sends reaches the child by itself. */
        if (received > 0 && received != SIGCHLD && info.si_code != SI_KERNEL) pass_on(session, received);
    }
    /* After Ctrl-C, which only the foreground gets, a shell's background jobs are left. */
    bool was_interrupted = WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
    if (session->stop_signal || session->timed_out || was_interrupted) {
        if (!session->is_command || !session->timed_out) descendants_signal(SIGTERM);
        descendants_end(grace_seconds);
    }
    if (session->group && launcher_rank().count <= 1) setpgid(0, session->group); /* back to the terminal */
    return status;
}

static void learn_device(const Session *session, Summary *summary) {
    summary->device = session->built_for;
    if (session->is_command && !member_count(summary->journal, "loaded")) {
        json_object_set_new(summary->journal, "nothing-ran", json_true());
        return;
    }
    bool wants_cpu = session->built_for == DEVICE_CPU || session->options->device == DEVICE_CPU;
    if (json_object_get(summary->journal, "built-for-gpu") && !wants_cpu) summary->device = DEVICE_GPU;
    if (summary->device == DEVICE_AUTO && json_object_get(summary->journal, "loaded"))
        summary->device = session->options->device == DEVICE_GPU ? DEVICE_GPU : DEVICE_CPU;
    if (summary->device != DEVICE_AUTO) summary->checks = session->options->checks;

    const json_t *devices = json_object_get(summary->journal, "device");
    if (!devices) devices = json_object_get(summary->journal, "tools-device");
    int device;
    int checks;
    const char *name;
    if (json_unpack(json_array_get(devices, json_array_size(devices) - 1), "{sisiss}", "device", &device, "checks",
                    &checks, "name", &name) < 0)
        return;
    summary->device = device == DEVICE_GPU ? DEVICE_GPU : DEVICE_CPU;
    summary->device_name = name;
    summary->checks = checks & CHECK_ALL;
}

static Outcome judge(const Session *session, const json_t *journal, int program_status) {
    /* A command that succeeds has dealt with the failures of the stand-ins for nvcc and hipcc, and with calls that
     * heddle lacks. */
    const json_t *failure = json_array_get(json_object_get(journal, "build-failure"), 0);
    if (failure && program_status && !session->timed_out)
        return json_integer_value(failure) == EXIT_COMPILE_ERROR ? OUTCOME_COMPILE_ERROR : OUTCOME_CANNOT_RUN;
    if (json_object_get(journal, "cannot-run")) return OUTCOME_CANNOT_RUN;
    if (json_object_get(journal, "lacking") && (!session->is_command || program_status) && !session->timed_out)
        return OUTCOME_CANNOT_RUN;
    if (session->timed_out) return OUTCOME_TIMEOUT;
    return outcome_of_findings(json_object_get(journal, "finding"), member_count(journal, "unchecked") > 0,
                               session->options->fail_on);
}

static void refuse_profile(void) {
    display_say(_("--profile counts inside kernels, which heddle can do only on the CPU: add --device cpu"));
}

static void show_profile(const Session *session, Summary *summary) {
    if (summary->device == DEVICE_GPU) {
        refuse_profile();
        summary->outcome = MIN(summary->outcome, OUTCOME_CANNOT_RUN);
    } else if (summary->device == DEVICE_CPU && !session->tool) {
        json_t *profile = json_object();
        Text text = {0};
        profile_add(profile, summary->journal);
        profile_describe(profile, &text);
        display_write(&text);
        text_free(&text);
        json_decref(profile);
    }
}

/* A run that was cut short, or left a kernel unchecked, says nothing about the suppressions that it did not use. */
static void account_for_suppressions(const Session *session, Summary *summary) {
    bool is_whole = summary->outcome >= OUTCOME_FINDINGS && !summary->signal && !session->is_unfinished;
    unsigned checked = is_whole ? summary->checks : 0;
    if (member_count(summary->journal, "unchecked")) checked &= CHECK_API;
    json_t *entries = suppressions_account(session->suppressions, summary->journal, checked);
    json_object_set_new(summary->journal, "suppressions", entries);
    Text unused = {0};
    if (!session->is_nested) suppressions_list_unused(entries, &unused);
    for (char *rest = unused.data; rest && *rest;) display_say("%s", strsep(&rest, "\n"));
    text_free(&unused);
}

static void take_unread(json_t *journal, const char *inbox) {
    FILE *file = fopen(inbox, "re");
    if (!file) return;
    for (json_t *letter; (letter = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); json_decref(letter)) {
        if (!json_object_get(journal, "unshown")) json_object_set_new(journal, "unshown", json_array());
        json_array_append_new(json_object_get(journal, "unshown"), json_string(member_text(letter, "text")));
    }
    fclose(file);
}

static void show_unshown(json_t *journal) {
    FOR_EACH_ENTRY (inbox, json_object_get(journal, "inbox")) take_unread(journal, json_string_value(inbox));
    if (member_count(journal, "unshown"))
        display_say(_("this went to a standard error that was captured or redirected:"));
    Text text = {0};
    FOR_EACH_ENTRY (entry, json_object_get(journal, "unshown")) text_printf(&text, "%s", json_string_value(entry));
    display_write(&text);
    text_free(&text);
}

/* The outer run names a tool's checks only if it ran no program itself, and repeats no closing line that was seen. */
static void pass_to_outer_run(Session *session, json_t *journal) {
    sigset_t pending;
    session->timed_out |= sigpending(&pending) == 0 && sigismember(&pending, TIMEOUT_SIGNAL) == 1;
    json_t *topics = json_copy(journal);
    json_object_set(topics, "tools-device", json_object_get(journal, "device"));
    json_object_del(topics, "device");
    if (!journal_stream_is_diverted()) json_object_set(topics, "closed", json_object_get(journal, "loaded"));
    journal_pass_on(topics);
    json_decref(topics);
}

static int conclude_tool(const Session *session, const Summary *summary) {
    char *closing_line = summary_closing_line(summary);
    bool has_findings = summary->outcome == OUTCOME_FINDINGS;
    ToolResult result = {summary_report(summary, session->options), closing_line,
                         outcome_status(has_findings ? OUTCOME_FINISHED : summary->outcome, summary->program_status),
                         has_findings};
    int status = session->tool->conclude(&result, session->tool->context);
    json_decref(result.report);
    free(closing_line);
    return status;
}

static int supervise(Session *session) {
    int status = await_child(session);
    Summary summary = {.process = session->child, .journal = journal_read(session->journal)};
    close(session->journal);
    if (session->is_command) journal_merge_repeats(summary.journal);
    summary.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    summary.program_status = exit_status_of(status);
    if (session->is_nested)
        pass_to_outer_run(session, summary.journal);
    else
        show_unshown(summary.journal);
    summary.is_tools = session->tool != NULL;
    summary.is_out_of_sight = gaps_add_foreign(summary.journal, session->path);
    if (session->options->checks && !session->timed_out)
        session->is_unfinished = gaps_add_unfinished(summary.journal, session->options->checks & CHECK_API);
    summary.outcome = judge(session, summary.journal, summary.program_status);
    if (summary.is_out_of_sight) summary.outcome = MIN(summary.outcome, OUTCOME_CANNOT_RUN);
    learn_device(session, &summary);
    summary.is_strict = session->options->strict && summary.checks & CHECK_RACE && summary.device == DEVICE_CPU;
    if (session->options->profile) show_profile(session, &summary);
    account_for_suppressions(session, &summary);
    bool written = summary_write_reports(&summary, session->options);
    status = session->tool ? conclude_tool(session, &summary) : outcome_status(summary.outcome, summary.program_status);
    summary_say_closing_line(&summary);
    json_decref(summary.journal);
    return written ? status : EXIT_CANNOT_RUN;
}

int session_end_unstarted(const RunOptions *options, Outcome outcome) {
    Summary summary = {.outcome = outcome, .program_status = -1, .process = getpid(), .device = options->device};
    return outcome_status(summary_write_reports(&summary, options) ? outcome : MIN(outcome, OUTCOME_CANNOT_RUN), 0);
}

static int start_and_supervise(Session session, const char *path, const char *const argv[]) {
    const RunOptions *options = session.options;
    if (options->profile && (session.built_for == DEVICE_GPU || options->device == DEVICE_GPU)) {
        refuse_profile();
        return session_end_unstarted(options, OUTCOME_CANNOT_RUN);
    }
    become_supervisor(&session);
    int failure[2]; /* carries the errno of a failed exec */
    if (pipe2(failure, O_CLOEXEC) < 0 || !session_fork(&session)) {
        display_say(_("cannot start %s: %s"), path, strerror(errno));
        return session_end_unstarted(options, OUTCOME_CANNOT_RUN);
    }
    int error = 0;
    if (session.child == 0) {
        (session.is_command ? execvp : execv)(path, (char *const *)argv);
        error = errno;
        _exit(write(failure[1], &error, sizeof error) < 0 ? EXIT_FAILURE : EXIT_CANNOT_RUN);
    }
    close(failure[1]);
    bool started = read(failure[0], &error, sizeof error) != sizeof error;
    close(failure[0]);
    if (started) return supervise(&session);
    waitpid(session.child, NULL, 0);
    close(session.journal);
    display_say(_("cannot start %s: %s"), path, strerror(error));
    return session_end_unstarted(options, OUTCOME_CANNOT_RUN);
}

static int run_session(Session session, const char *path, const char *const argv[]) {
    session.path = path;
    session.suppressions = session.is_nested ? journal_suppressions() : suppressions_load(session.options);
    if (!session.suppressions) return session_end_unstarted(session.options, OUTCOME_CANNOT_RUN);
    int status = start_and_supervise(session, path, argv);
    json_decref(session.suppressions);
    return status;
}

int session_run(const RunOptions *options, DeviceChoice built_for, const char *path, const char *const argv[]) {
    return run_session((Session){.options = options, .built_for = built_for}, path, argv);
}

int session_run_command(const RunOptions *options, DeviceChoice device, const char *path, const char *const argv[]) {
    return run_session((Session){.options = options, .built_for = device, .is_command = true}, path, argv);
}

int session_run_tool(const RunOptions *options, const Tool *tool, const char *path, const char *const argv[]) {
    Session session = {.options = options,
                       .tool = tool,
                       .built_for = options->device,
                       .is_command = true,
                       .is_nested = journal_is_attached()};
    return run_session(session, path, argv);
}

void session_supervise_self(const RunOptions *options) {
    Session session = {
        .options = options, .path = "", .built_for = DEVICE_AUTO, .suppressions = suppressions_load(options)};
    if (!session.suppressions) _exit(session_end_unstarted(options, OUTCOME_CANNOT_RUN));
    become_supervisor(&session);
    if (!session_fork(&session)) {
        display_say(_("cannot supervise the program: %s"), strerror(errno));
        _exit(session_end_unstarted(options, OUTCOME_CANNOT_RUN));
    }
    if (session.child != 0) _exit(supervise(&session));
    json_decref(session.suppressions);
}
