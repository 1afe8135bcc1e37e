"""The two ways to keep an answer from the grader's files: Landlock, or else an unprivileged user."""

import glob
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from gradelab.sandbox.launch.setup import SandboxSetup

SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/localtime", "/dev/urandom", "/dev/zero"),
)
PUBLIC_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")
# Neither Debian nor systemd gives out these ids.
SPARE_USER_IDS = range(60600, 61100)


class Unavailable(Exception):
    """This machine cannot confine in this way. The message says why."""


def _inside(path: str, folder: str) -> bool:
    return (path + "/").startswith(folder.rstrip("/") + "/")


def _is_passable(path: str) -> bool:
    """Whether this user can open a folder's files by name, even without listing it."""
    return os.path.isdir(path) and os.access(path, os.X_OK)


def _without(roots: Iterable[str], secrets: list[str]) -> Iterator[str]:
    """Paths that cover `roots` but no secret. Landlock cannot exclude, so a root is split around one."""
    for root in roots:
        if root in secrets:
            continue
        if any(_inside(secret, root) for secret in secrets):
            with os.scandir(root) as entries:
                yield from _without([entry.path for entry in entries if not entry.is_symlink()], secrets)
        else:
            yield root


class Landlock:
    """Read the Python installation and the course's data; write the scratch folder."""

    name = "landlock"

    def __init__(self, scratch: str, data: str, setup: SandboxSetup) -> None:
        import landlock.plumbing

        try:
            self._rules = landlock.Ruleset()
        except (landlock.LandlockError, ValueError) as error:
            raise Unavailable("the kernel has no Landlock") from error
        paths = (*sys.path, f"{sys.base_prefix}/lib", f"{sys.base_prefix}/share/zoneinfo", *SYSTEM_PATHS)
        if setup.role.starts_processes:
            paths += (sys.executable, "/bin", "/usr/bin")
        roots = {os.path.realpath(path) for path in paths if os.path.exists(path)}
        # Any other installation of gradelab holds the solutions too.
        patterns = [f"{glob.escape(root)}/{way}gradelab" for root in roots for way in ("", "python3*/*/")]
        copies = [path for pattern in patterns for path in glob.glob(pattern)]
        access = landlock.FSAccess
        use = access.READ_FILE | access.EXECUTE if setup.role.starts_processes else access.READ_FILE
        for path in _without(roots, [*setup.secrets, *copies]):
            with suppress(PermissionError):
                self._rules.allow(path, rules=use)
        # Importing lists folders, so names stay visible where the files beneath are not.
        self._rules.allow(*filter(os.path.isdir, roots), rules=access.READ_DIR)
        self._rules.allow(os.devnull, rules=access.all_file())
        self._rules.allow(data, rules=access.READ_FILE | access.READ_DIR)
        self._rules.allow(scratch)
        # The library builds these on first use. Without this, every child would build them again.
        landlock.plumbing.get_prctl()
        landlock.plumbing.get_restrict_self()

    def enter(self) -> None:
        self._rules.apply()

    def strays(self) -> list[str]:
        return []


class UnprivilegedUser:
    """A user who owns nothing, for root on a kernel without Landlock."""

    name = "user"

    def __init__(self, scratch: str, data: str, setup: SandboxSetup) -> None:
        if os.geteuid() != 0:
            raise Unavailable("only root can switch to an unprivileged user")
        self._claim = socket.socket(socket.AF_UNIX)
        self._id = next(filter(self._claims, SPARE_USER_IDS))
        os.chown(scratch, self._id, self._id)
        from gradelab.sandbox.launch.neighbours import private_neighbours

        self._probe(scratch, [*setup.secrets, *private_neighbours(setup)])

    def _claims(self, user: int) -> bool:
        """Reserve an id among the graders on this machine, until this process ends."""
        try:
            self._claim.bind(f"\0gradelab-user-{user}")
        except OSError:
            return False
        return True

    def _probe(self, scratch: str, secrets: list[str]) -> None:
        needed = [scratch, *filter(os.path.isdir, sys.path)]
        present = list(filter(os.path.exists, secrets))
        groups, group = os.getgroups(), os.getgid()
        # access() answers for the real ids, while the effective ones keep the way back open.
        os.setgroups([])
        os.setresgid(self._id, -1, -1)
        os.setresuid(self._id, -1, -1)
        exposed = [path for path in present if os.access(path, os.R_OK) or _is_passable(path)]
        closed = [path for path in needed if not os.access(path, os.R_OK | os.X_OK)]
        os.setresuid(0, -1, -1)
        os.setresgid(group, -1, -1)
        os.setgroups(groups)
        if exposed:
            advice = "close it, or the folder that holds it, with chmod go-rwx"
            raise Unavailable(f"other users can open {exposed[0]} ({advice})")
        if closed:
            raise Unavailable(f"other users cannot read {closed[0]}, which answers need")

    def enter(self) -> None:
        os.setgroups([])
        os.setresgid(self._id, self._id, self._id)
        os.setresuid(self._id, self._id, self._id)

    def strays(self) -> list[str]:
        """What the answer has put in folders that anyone may write to."""
        found = []
        for folder in filter(os.path.isdir, PUBLIC_FOLDERS):
            for entry in list(os.scandir(folder)):
                with suppress(FileNotFoundError):
                    if entry.stat(follow_symlinks=False).st_uid == self._id:
                        found.append(entry.path)
        return found


def build(scratch: str, data: str, setup: SandboxSetup) -> Landlock | UnprivilegedUser:
    reasons = []
    for kind in (Landlock, UnprivilegedUser):
        try:
            return kind(scratch, data, setup)
        except Unavailable as reason:
            reasons.append(str(reason))
    raise Unavailable(", and ".join(reasons))
