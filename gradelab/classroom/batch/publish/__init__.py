"""What a batch leaves behind: reports, feedback pages, the gradebook, the upload and the class page."""
