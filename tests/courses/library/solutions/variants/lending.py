from gradelab import right, wrong

right("an exception class of its own", old="raise ValueError", new="raise type('Out', (ValueError,), {})")

wrong("shared-loans", "one set for all desks", old="self.loans = set()", new="Desk.loans = set()")
wrong(None, "takes back any book", old="remove", new="discard")
wrong(None, "reports the title as typed", old="on_return(tidy(title))", new="on_return(title)")
