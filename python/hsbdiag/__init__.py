"""Heat, salt and volume budgets of ocean models, from files, from xarray and inside a NumPy model.

All sums and verdicts are made by the hsbdiag command and its library, which come with this package.
"""

from . import testing
from ._budget import Budget
from ._commands import check, compare, locate, run
from ._errors import HsbdiagError, HsbdiagWarning
from ._verdicts import Check, Comparison, Location

__all__ = [
    "Budget", "Check", "Comparison", "HsbdiagError", "HsbdiagWarning", "Location",
    "check", "compare", "locate", "run", "testing",
]
