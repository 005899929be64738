"""Progress reporting and cancellation for long-running workflows."""

from collections.abc import Callable, Iterator, Sequence

type ProgressCallback = Callable[[int, int], None]  # (done, total); raise from it to cancel
type CancellationCheck = Callable[[], bool]


def track_progress[Item](
    items: Sequence[Item],
    progress_callback: ProgressCallback | None,
    is_cancelled: CancellationCheck | None = None,
) -> Iterator[Item]:
    """Yield `items`, calling `progress_callback` after each, until `is_cancelled` returns true."""
    for completed_count, item in enumerate(items, start=1):
        if is_cancelled and is_cancelled():
            return
        yield item
        if progress_callback:
            progress_callback(completed_count, len(items))
