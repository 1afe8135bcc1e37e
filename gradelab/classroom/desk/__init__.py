"""The review desk: a local web page on an output folder. Only this package imports Flask."""
