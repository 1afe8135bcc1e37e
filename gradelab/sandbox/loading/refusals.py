"""What the sandbox refuses an answer, in fixed words. Each completes "The answer tried to ..."."""

import errno

from gradelab.sandbox.loading.other_versions import may_work_in_another_version

PROCESS = "start a process"
NETWORK = "use the network"
OUTSIDE_FILE = "use a file outside its own folder"
LEFT_OUT = "look for a file that is too large, or was set aside"
MISSING_FILE = "use a file that it was not given"
LARGE_PACKAGE = "import a package that does not fit in its memory limit"
OVER_LIMIT = "use more files or threads than the sandbox allows"
FORBIDDEN = "do something that the sandbox forbids"

# What a student can do instead.
ADVICE = {
    PROCESS: "Use a plain loop, or threads (concurrent.futures.ThreadPoolExecutor).",
    NETWORK: "Save what you need beside your answer, and hand it in too.",
    OUTSIDE_FILE: "Keep the file beside your answer, and name it by a relative path.",
    LEFT_OUT: "Keep the data that your functions need beside your answer, and remove large files.",
    MISSING_FILE: "Check its name. Keep it beside your answer, name it by a relative path, and hand it in.",
    LARGE_PACKAGE: "Use only the packages that the course names.",
    OVER_LIMIT: "Write less to disk, close each file after use, and start fewer threads.",
    FORBIDDEN: "Compute the result from the arguments alone.",
}

# Not a refusal: the student may have had another version of Python or of a package.
OTHER_VERSION = "use something that its library lacks"
# How the fork server begins to say that it ended a child for passing a limit.
EXCESSES = ("wrote more than", "started more than")
BY_ERRNO = {
    errno.EFBIG: OVER_LIMIT,
    errno.EMFILE: OVER_LIMIT,
    errno.EACCES: FORBIDDEN,
    errno.EPERM: FORBIDDEN,
}


def obstacle_behind(error: BaseException, message: str) -> str:
    """What the answer ran into, if an exception comes of the kernel's limits or of a library's version."""
    match error:
        case OSError(errno=int(number)):
            return BY_ERRNO.get(number, "")
        # Python has no class or number for these two.
        case ImportError() if "failed to map segment" in message:
            return LARGE_PACKAGE
        case RuntimeError(args=("can't start new thread",)):
            return OVER_LIMIT
    return OTHER_VERSION if may_work_in_another_version(error, message) else ""
