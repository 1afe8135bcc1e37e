"""What a batch leaves behind: reports, feedback pages, the gradebook, the upload and the class page."""

from gradelab.batch.output.publisher import Publisher, Summary

__all__ = ["Publisher", "Summary"]
