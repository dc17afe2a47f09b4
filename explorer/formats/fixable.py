"""An error that other import options would mend. The window offers each as a link beside the message."""

from explorer.core.errors import DataError
from explorer.formats.options import ImportOptions
from explorer.formats.receipt import Fix


class FixableError(DataError):
    """The `cause` should name the command's flags too, since the command prints no links."""

    def __init__(self, cause: str, *fixes: Fix, line: int | None = None) -> None:
        super().__init__(cause, line=line)
        self.fixes = fixes

    def remedies(self, options: ImportOptions) -> dict[str, ImportOptions]:
        """For the label of each fix, the `options` that failed with that fix made."""
        return {fix.label: options.replace(**{fix.field: fix.value}) for fix in self.fixes}
