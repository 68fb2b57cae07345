#include "common/host/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

static const int watched_signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static bool redirect(int from, int to)
{
    return from == INHERITED || dup2(from, to) >= 0;
}

/* Tells the parent through `report` why the program could not be run. */
static _Noreturn void become(const struct program *program, const struct program_setup *setup,
                             char *const *settings, int report)
{
    bool ready = redirect(setup->input, STDIN_FILENO) && redirect(setup->output, STDOUT_FILENO);
    for (; ready && *settings; settings++)
        ready = putenv(*settings) == 0;
    sigaction(SIGCHLD, &program->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &program->old_mask, NULL);
    if (ready)
        execvp(setup->words[0], setup->words);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) == sizeof cause ? 127 : 126);
}

static bool watch_signals(struct program *program)
{
    sigset_t watched;
    sigemptyset(&watched);
    for (size_t i = 0; i < LENGTH_OF(watched_signals); i++)
        sigaddset(&watched, watched_signals[i]);
    sigprocmask(SIG_BLOCK, &watched, &program->old_mask);
    /* Were SIGCHLD ignored, as some parents leave it, there would be no status to collect. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &program->old_child_action);
    program->signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    return program->signals >= 0;
}

/* Returns 0, or the errno of the failure. */
static int spawn(struct program *program, const struct program_setup *setup, char *const *settings)
{
    int report[2], cause = 0;
    if (!watch_signals(program) || pipe2(report, O_CLOEXEC) != 0)
        return errno;
    program->pid = fork();
    if (program->pid == 0)
        become(program, setup, settings, report[1]);
    if (program->pid < 0)
        cause = errno;
    close(report[1]);
    if (program->pid > 0 && read(report[0], &cause, sizeof cause) == sizeof cause)
        waitpid(program->pid, NULL, 0);
    close(report[0]);
    return cause;
}

bool program_start(struct program *program, const struct program_setup *setup,
                   char *const *settings, struct error *error)
{
    *program = (struct program){0};
    int cause = spawn(program, setup, settings);
    if (cause == 0)
        return true;
    program_release(program);
    if (cause == ENOENT && !strchr(setup->words[0], '/'))
        return error_set(error, "cannot run '%s': command not found", setup->words[0]);
    errno = cause;
    return error_errno(error, "cannot run '%s'", setup->words[0]);
}

/* A terminal signals its whole foreground group, the program included. */
static bool reached_program(const struct program *program, const struct signalfd_siginfo *signal)
{
    bool hung_up_on_leader = signal->ssi_signo == SIGHUP && getsid(0) == getpid();
    return (signal->ssi_code == SI_KERNEL && !hung_up_on_leader) ||
           (pid_t)signal->ssi_pid == program->pid;
}

void program_attend(struct program *program)
{
    struct signalfd_siginfo signal;
    while (read(program->signals, &signal, sizeof signal) == sizeof signal) {
        int number = (int)signal.ssi_signo;
        if (number != SIGCHLD && !program->ended && !reached_program(program, &signal))
            kill(program->pid, number);
        if (number != SIGCHLD && number != SIGUSR1 && number != SIGUSR2)
            program->interruption = number;
    }
    int status;
    struct rusage usage;
    if (program->ended || wait4(program->pid, &status, WNOHANG, &usage) != program->pid)
        return;
    program->ended = true;
    program->peak_bytes = usage.ru_maxrss * 1024;
    program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

void program_release(struct program *program)
{
    if (program->ended)
        program_attend(program);
    if (program->signals >= 0)
        close(program->signals);
    sigaction(SIGCHLD, &program->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &program->old_mask, NULL);
}
