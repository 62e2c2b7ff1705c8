"""Conservation as a test, for pytest."""

from ._commands import check
from ._types import OneSource, Setting, Source
from ._verdicts import Check


def assert_conserves(source: Source, mesh: OneSource | None = None, **settings: Setting) -> Check:
    """Fails unless the verdict is a pass. It takes the arguments of `hsbdiag.check`, and returns its result.

    A run that cannot be decided fails too, since it could hide a leak. The message says what would decide it.
    """
    __tracebackhide__ = True  # pytest then points at the test, and not at this function.
    result = check(source, mesh, **settings)
    if result.verdict != "pass":
        raise AssertionError(result.text.rstrip())
    return result
