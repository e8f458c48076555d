"""What reading a data set can raise."""


class DatasetError(ValueError):
    """The input cannot be used. The message gives the cause and the way out."""
