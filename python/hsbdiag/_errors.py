"""What the package raises and warns of."""


class HsbdiagError(ValueError):
    """The input cannot be used. The message names the file or variable, and a remedy."""


class HsbdiagWarning(UserWarning):
    """The result stands, but something was assumed or left out."""
