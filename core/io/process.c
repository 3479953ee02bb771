#include "core/io/process.h"

#include "core/base/strings.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GRACE_STEPS = 100, GRACE_STEP_NS = 10000000 };

/* The list is for the caller to free; its entries are the environment's own. */
static char **environment_without(const char *hidden, tbp_diag *diag)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    char **variables = (char **)tbp_alloc(count + 1, sizeof *variables, diag);
    for (size_t i = 0; variables && i < count; i++)
        if (!hidden || !tbp_starts_with(environ[i], hidden))
            variables[kept++] = environ[i];
    return variables;
}

static void set_files(const tbp_process_order *order, posix_spawn_file_actions_t *files)
{
    posix_spawn_file_actions_init(files);
    if (order->output >= 0) {
        posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_adddup2(files, order->output, STDOUT_FILENO);
        posix_spawn_file_actions_adddup2(files, order->output, STDERR_FILENO);
    }

    if (order->inherited >= 0)
        posix_spawn_file_actions_adddup2(files, order->inherited, order->inherited);
    if (order->folder)
        posix_spawn_file_actions_addchdir_np(files, order->folder);
}

/* Undoes what tbpoint has done to its own signals. */
static void set_signals(const tbp_process_order *order, posix_spawnattr_t *attributes)
{
    static const int altered[] = {SIGXFSZ, SIGINT, SIGTERM, SIGPIPE};
    sigset_t none, defaults;
    sigemptyset(&none);
    sigemptyset(&defaults);
    for (size_t i = 0; i < (order->in_foreground ? 1 : TBP_COUNT_OF(altered)); i++)
        sigaddset(&defaults, altered[i]);

    int group = order->in_foreground ? 0 : POSIX_SPAWN_SETPGROUP;
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigmask(attributes, order->mask ? order->mask : &none);
    posix_spawnattr_setsigdefault(attributes, &defaults);
    posix_spawnattr_setflags(attributes,
                             (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | group));
}

/* Gives 0 or an errno. */
static int spawn(const tbp_process_order *order, char *const *words, char *const *variables,
                 pid_t *process)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    set_files(order, &files);
    set_signals(order, &attributes);
    int cause = posix_spawnp(process, words[0], &files, &attributes, words, variables);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static int spawn_program_or_script(const tbp_process_order *order, pid_t *process, tbp_diag *diag)
{
    TBP_AUTOFREE char **variables = environment_without(order->hidden, diag);
    int cause = variables ? spawn(order, order->words, variables, process) : ENOMEM;

    /* A script without a #! line, which posix_spawn refuses and a shell runs. */
    TBP_AUTO(tbp_strings) script = {0};
    if (cause == ENOEXEC &&
        tbp_strings_add_words(&script, "/bin/sh -c 'exec \"$0\" \"$@\"'", diag) &&
        tbp_strings_add_all(&script, order->words, diag))
        return spawn(order, script.items, variables, process);
    return cause;
}

pid_t tbp_process_start(const tbp_process_order *order, tbp_diag *diag)
{
    pid_t process = -1;
    int cause = spawn_program_or_script(order, &process, diag);
    if (!cause)
        return process;

    tbp_set_error(diag, "cannot run %s: %s; give its whole path, or put it on PATH",
                  order->words[0], strerror(cause));
    errno = cause;
    return -1;
}

/* PR_SET_PDEATHSIG would miss what a wrapper script starts, and fire when a thread ends. */
bool tbp_process_tie(pid_t process, tbp_lifeline *lifeline, tbp_diag *diag)
{
    if (!lifeline->is_open && pipe2(lifeline->ends, O_CLOEXEC) != 0)
        return tbp_fail(diag, "cannot make a pipe: %s", strerror(errno));
    lifeline->is_open = true;

    char *const words[] = {"/bin/sh", "-c", "trap '' HUP TERM; read -r _; kill -KILL 0", NULL};
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, lifeline->ends[0], STDIN_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setpgroup(&attributes, process);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    int cause = posix_spawn(&(pid_t){0}, words[0], &files, &attributes, words, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return !cause || tbp_fail(diag, "cannot run %s: %s", words[0], strerror(cause));
}

void tbp_lifeline_close(tbp_lifeline *lifeline)
{
    for (size_t i = 0; lifeline->is_open && i < TBP_COUNT_OF(lifeline->ends); i++)
        close(lifeline->ends[i]);
    lifeline->is_open = false;
}

/* Leaves the process unreaped, so that its group's number cannot pass to an unrelated one. */
static bool has_ended(pid_t process, bool blocks)
{
    siginfo_t info = {0};
    int flags = WEXITED | WNOWAIT | (blocks ? 0 : WNOHANG);
    return TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)process, &info, flags)) != 0 || info.si_pid;
}

static int kill_and_reap(pid_t process)
{
    int status = 0;
    kill(-process, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
    TEMP_FAILURE_RETRY(waitpid(-process, NULL, 0)); /* the shell that ties it, if it has one */
    return status;
}

bool tbp_process_reap(pid_t process, bool blocks, int *status)
{
    if (!has_ended(process, blocks))
        return false;
    *status = kill_and_reap(process);
    return true;
}

void tbp_processes_stop(const pid_t *processes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        kill(-processes[i], SIGTERM);
    int steps = 0;
    for (size_t i = 0; i < count; i++) {
        while (!has_ended(processes[i], false) && steps++ < GRACE_STEPS)
            nanosleep(&(struct timespec){.tv_nsec = GRACE_STEP_NS}, NULL);
        kill_and_reap(processes[i]);
    }
}
