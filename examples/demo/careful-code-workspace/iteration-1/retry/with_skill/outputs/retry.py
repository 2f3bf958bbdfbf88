import time
from collections.abc import Callable


def retry[T](action: Callable[[], T], tries: int = 3) -> T:
    for _ in range(tries - 1):
        try:
            return action()
        except Exception:
            time.sleep(1)
    return action()
