"""The commands for instructors and course authors. A handout leaves this package out."""

from gradelab.cli.instructor import authoring, batch, gradescope, handout, review, term

COMMANDS = [
    batch.batch,
    review.review,
    review.explain,
    term.term,
    review.similar,
    term.canvas,
    handout.handout,
    gradescope.gradescope,
    authoring.audit,
    authoring.new,
    authoring.init,
]
