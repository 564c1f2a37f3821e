"""The system calls that a submission may make.

Landlock guards file contents. This filter covers what it leaves open, above all on the older
kernels: sockets of every kind, signals, file modes and truncation.
"""

import errno
import fcntl
import os
import socket
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek sendfile
    copy_file_range close close_range dup dup2 dup3 pipe pipe2 creat flock fsync fdatasync
    ftruncate fadvise64 stat fstat lstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 getdents getdents64 getcwd chdir fchdir readlink readlinkat umask mkdir mkdirat
    rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
    mmap munmap mremap mprotect madvise msync mincore brk membarrier
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend
    sigaltstack pause alarm getitimer setitimer restart_syscall
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 sendto recvfrom shutdown getsockname getpeername getsockopt
    fork vfork execve exit exit_group wait4 waitid pidfd_open futex set_robust_list
    set_tid_address rseq arch_prctl sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_max sched_get_priority_min getcpu getpriority
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups
    getresuid getresgid getrlimit setrlimit getrusage times uname sysinfo getrandom
    time gettimeofday clock_gettime clock_getres clock_nanosleep nanosleep
"""
# These report success and do nothing, so that copying a file or starting a program still works.
# Staying in one process group is what lets a single signal end all that a submission started.
_IGNORED = """
    chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat utime utimes utimensat futimesat
    setsid setpgid listxattr llistxattr flistxattr
"""
# The C library falls back on the older calls, whose arguments a filter can see.
_ABSENT = "clone3 openat2"
_IOCTLS = ("TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX")
_F_SETOWN_EX = 15
_CLONE_NAMESPACES_OR_PARENT = 0x7E028000
_INT = 0xFFFFFFFF


def build_filter() -> Filter:
    """A filter for the calling process, which must lead its own process group."""
    rules = Filter(default=Action.ERRNO | errno.EPERM)
    refusals = dict.fromkeys(_IGNORED.split(), 0) | dict.fromkeys(_ABSENT.split(), errno.ENOSYS)
    for name in (*_ALLOWED.split(), *refusals):
        with suppress(ValueError):  # Arm has only the newer form of many calls.
            if name in refusals:
                rules.errno(name, refusals[name])
            else:
                rules.allow(name)
    for name, flags in (("openat", 2), ("open", 1)):
        with suppress(ValueError):
            # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
            for mode in (os.O_RDONLY, os.O_ACCMODE):
                truncating = _masked(flags, os.O_TRUNC | mode, os.O_TRUNC | os.O_ACCMODE)
                rules.errno(name, errno.EACCES, args=[truncating])
            rules.allow(name)
    for request in _IOCTLS:
        rules.allow("ioctl", args=[_masked(1, getattr(termios, request))])
    rules.errno("ioctl", errno.ENOTTY)
    for command in (fcntl.F_SETOWN, _F_SETOWN_EX, fcntl.F_SETLEASE):
        rules.errno("fcntl", errno.EPERM, args=[_masked(1, command)])
    rules.allow("fcntl")
    rules.allow("clone", args=[_masked(0, 0, _CLONE_NAMESPACES_OR_PARENT)])
    # asyncio needs a connected pair. A datagram pair could be aimed at another socket.
    rules.allow("socketpair", args=[_masked(0, socket.AF_UNIX), _masked(1, socket.SOCK_STREAM, 15)])
    rules.allow("prlimit64", args=[_masked(0, 0)])
    for target in (0, os.getpid(), -os.getpid()):
        rules.allow("kill", args=[_masked(0, target & _INT)])
    rules.allow("tgkill", args=[_masked(0, os.getpid())])
    return rules


def _masked(index: int, value: int, mask: int = _INT) -> ArgCmp:
    return ArgCmp(index, CmpOp.MASKED_EQ, value, mask=mask)
