"""A small account book."""


def total(amounts):
    raise NotImplementedError
