"""What the sandbox refuses an answer, in fixed words. Each completes "The answer tried to ..."."""

PROCESS = "start a process"
NETWORK = "use the network"
OUTSIDE_FILE = "use a file outside its own folder"
LARGE_DATA = "read a data file that is too large"
LARGE_PACKAGE = "import a package that does not fit in its memory limit"
OVER_LIMIT = "use more files or threads than the sandbox allows"
NEWER_PYTHON = "use what only a newer Python has"
FORBIDDEN = "do something that the sandbox forbids"

# What a student can do instead.
ADVICE = {
    PROCESS: "Use a plain loop, or threads (concurrent.futures.ThreadPoolExecutor).",
    NETWORK: "Save what you need beside your answer, and hand it in too.",
    OUTSIDE_FILE: "Keep the file beside your answer, and name it by a relative path.",
    LARGE_DATA: "Keep only the part of the data that your functions need.",
    LARGE_PACKAGE: "Use only the packages that the course names.",
    OVER_LIMIT: "Write less to disk, close each file after use, and start fewer threads.",
    NEWER_PYTHON: "Write it in a way that marking's Python knows.",
    FORBIDDEN: "Compute the result from the arguments alone.",
}
