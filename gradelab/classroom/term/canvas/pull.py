"""`canvas pull`: an assignment's submissions, times and roster, as a folder that `batch` reads."""

import shlex
from pathlib import Path

import click
import msgspec
from pathvalidate import sanitize_filename

from gradelab.classroom.platforms.downloads import pulled
from gradelab.classroom.platforms.downloads.pulled import UPLOAD, Manifest, Pulled, read_manifest
from gradelab.classroom.platforms.roster.cells import plain
from gradelab.classroom.platforms.roster.tables import defused, to_csv
from gradelab.classroom.term.canvas.api import Assignment, Attachment, CanvasError, Submission
from gradelab.support.errors import InputError
from gradelab.support.files import atomic_writer, write_atomically
from gradelab.support.progress import progress
from gradelab.support.text import printable

# A column of the roster. The output folder keeps a copy of that, where `push` reads it.
ADDRESS_HEADING = "Pulled from"


def pull(url: str, folder: Path) -> int:
    """Returns the exit status. Files that are there already are kept, so a second pull resumes the first."""
    canvas, manifest_path = Assignment(url), folder / pulled.MANIFEST
    earlier = read_manifest(manifest_path) if manifest_path.is_file() else None
    if earlier.url != canvas.url if earlier else any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds files that are not this assignment's. Give a new or empty folder.")
    submissions = list(canvas.submissions("user", "group").values())
    files, students = _files_and_students(submissions)
    wanted = [name for name in files if not (folder / name).exists()]
    folder.mkdir(0o700, parents=True, exist_ok=True)
    attachments = {each.id for each in files.values()}
    replaced = earlier.attachments - attachments if earlier else ()  # Canvas still has those attempts.
    for path in folder.iterdir():
        if (parts := UPLOAD.fullmatch(path.name)) and int(parts["attachment"]) in replaced and path.is_file():
            path.unlink()
    # Written before the files, so that `batch` knows which are lacking if the pull is cut short.
    manifest = Manifest(
        canvas.url, canvas.deducts_late, canvas.settings.due_at, students, attachments, wanted
    )
    write_atomically(manifest_path, msgspec.json.encode(manifest))
    write_atomically(folder / pulled.ROSTER, _roster(submissions, canvas))
    manifest.unfetched = []
    for name in progress(wanted, "Fetching"):
        try:
            with atomic_writer(folder / name) as file:
                canvas.download(files[name], file)
        except CanvasError as error:
            manifest.unfetched.append(name)
            click.echo(printable(f"Not fetched: {name}. {error}"), err=True)
    write_atomically(manifest_path, msgspec.json.encode(manifest))

    name, fetched = printable(canvas.settings.name), len(wanted) - len(manifest.unfetched)
    click.echo(f"{name}: {len(students)} of {len(submissions)} students handed in work.")
    click.echo(f"Files fetched: {fetched}. Already here: {len(files) - len(wanted)}.")
    if due := canvas.settings.due_at:
        deduction = "takes points off" if canvas.deducts_late else "takes nothing off"
        click.echo(f"Canvas has it due {due.astimezone():%Y-%m-%d %H:%M %Z}, and {deduction} for lateness.")
    if manifest.unfetched:
        click.echo("Run the same command again for the other files. Until then, their students get no score.")
        return 1
    click.echo(f"Next: gradelab batch {shlex.quote(str(folder))} --assignment NAME --out FOLDER")
    return 0


def _files_and_students(submissions: list[Submission]) -> tuple[dict[str, Attachment], list[Pulled]]:
    """Files are named as in Canvas's own download. A group's are fetched once, under one member's id."""
    files, students = {}, []
    owners: dict[tuple[int, ...], int] = {}
    for each in submissions:
        if not each.submitted_at:
            continue
        name, group = each.user.listed_name, (each.group and each.group.name) or ""
        owner = owners.setdefault(tuple(sorted(file.id for file in each.attachments)), each.user_id)
        owner = owner if each.attachments else each.user_id
        if owner == each.user_id:
            letters = "".join(filter(str.isalpha, group or name)).lower()[:20]
            for file in each.attachments:
                safe = sanitize_filename(Path(file.display_name).name[-120:], "_", max_len=120) or "file"
                files[f"{letters}_{owner}_{file.id}_{safe}"] = file
        students.append(
            Pulled(str(each.user_id), name, str(owner), each.submitted_at, each.late, each.due, group)
        )
    return files, students


def _roster(submissions: list[Submission], canvas: Assignment) -> bytes:
    """In the form of Canvas's gradebook export, so that upload.csv can be imported too."""
    settings = canvas.settings
    column = defused(f"{settings.name} ({settings.id})")
    rows = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", ADDRESS_HEADING, column],
        ["    Points Possible", "", "", "", "", "", plain(settings.points_possible)],
    ]
    for each in submissions:
        who = [each.user.listed_name, str(each.user_id), each.user.sis_user_id, each.user.login_id]
        rows.append([*(defused(cell or "") for cell in who), "", canvas.url, "EX" if each.excused else ""])
    return to_csv(rows, encoding="utf-8-sig")
