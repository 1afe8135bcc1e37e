"""The system calls that an answer may make. Every other one fails with "Operation not permitted"."""

import errno
import fcntl
import os
import socket
import termios
from contextlib import suppress
from functools import partial

import pyseccomp as seccomp

from gradelab.sandbox.launch.setup import Role

# Absent on purpose: the network, new processes, signals, tracing, links, raising limits, and memory that the
# limits do not count (memfd, System V). Pipes hold little, since open files are limited.
ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall
    alarm getitimer setitimer pause nanosleep clock_nanosleep poll ppoll select pselect6
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid getgroups umask statfs fstatfs
    sendfile copy_file_range fadvise64 pipe pipe2 eventfd2 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    recvfrom getsockname getpeername shutdown
"""
# Landlock does not guard a file's mode, times or locks. These calls succeed and do nothing, so that
# shutil.copy and sqlite3 work in the scratch folder.
IGNORED = "chmod fchmod fchmodat fchmodat2 flock"
UNSUPPORTED = "listxattr llistxattr flistxattr"
# For tests that start the student's script. A new process inherits this filter and the rules for files.
FOR_PROCESSES = "fork vfork execve wait4 waitid arch_prctl close_range getpgrp getpgid"
SOCKET_TYPE_MASK = 0xF
CLONE_THREAD = 0x10000
CLONE_ESCAPES = 0x7E82A080  # The flags for new namespaces, for tracing, and for taking another parent.
# F_SETOWN and its kin would let a descriptor signal another process.
FCNTL_COMMANDS = (
    fcntl.F_DUPFD,
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_GETLK,
)
IOCTL_COMMANDS = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


def compile_filter(role: Role) -> bytes:
    """The filter as a BPF program, built once so that each child only has to load it."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError, AttributeError):  # From libseccomp 2.5: a tree loads faster than a list.
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, 2)

    def add(action: int, name: str, *conditions: seccomp.Arg) -> None:
        with suppress(OSError, ValueError):  # Not every architecture has every call.
            rules.add_rule(action, name, *conditions)

    allow, ignore = partial(add, seccomp.ALLOW), partial(add, seccomp.ERRNO(0))
    for name in ALLOWED.split():
        allow(name)
    for name in IGNORED.split():
        ignore(name)
    # Path.touch() creates a file only once setting its time to now has failed, so that form is not ignored.
    ignore("utimensat", seccomp.Arg(1, seccomp.EQ, 0))
    ignore("utimensat", seccomp.Arg(2, seccomp.NE, 0))
    if role.pytest_arguments:  # A link is judged by what it leads to, so it opens nothing new.
        allow("symlink")
        allow("symlinkat")
    if role.starts_processes:
        for name in FOR_PROCESSES.split():
            allow(name)
        allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_ESCAPES, 0))
        ignore("setsid")
        ignore("setpgid")
    for name in UNSUPPORTED.split():
        add(seccomp.ERRNO(errno.ENOTSUP), name)
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        ignore("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    # For asyncio: two sockets that are joined to each other for good, and can be given no other address.
    is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    allow("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), is_stream)
    allow("sendto", seccomp.Arg(4, seccomp.EQ, 0))
    allow(
        "fcntl", seccomp.Arg(1, seccomp.EQ, fcntl.F_SETFL), seccomp.Arg(2, seccomp.MASKED_EQ, os.O_ASYNC, 0)
    )
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a read-only open truncate the file.
        allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    for command in FCNTL_COMMANDS:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in IOCTL_COMMANDS:
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    allow("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    # A filter cannot read clone3's flags. Told that it does not exist, the C library uses clone.
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")

    # A pipe needs no room on disk. The program is a few kilobytes, and fits in its buffer.
    reading, writing = os.pipe()
    with open(reading, "rb") as program:
        with open(writing, "wb") as output:
            rules.export_bpf(output)
        return program.read()
