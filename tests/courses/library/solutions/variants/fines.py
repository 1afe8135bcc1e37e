from gradelab import right, wrong


@right("a branch")
def fine(days_late):
    return 0 if days_late < 0 else min(500, days_late * 30)


wrong("in-dollars", "a cap of 5", old="MAX_FINE = 500", new="MAX_FINE = 5")
wrong("refund", "pays for early returns", old="max(days_late, 0)", new="days_late")
wrong("no-cap", "charges without limit", old=", MAX_FINE)", new=", 10**9)")
