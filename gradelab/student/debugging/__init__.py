"""`debug`: runs a failing check again in this process, under the debugger or with each line recorded."""
