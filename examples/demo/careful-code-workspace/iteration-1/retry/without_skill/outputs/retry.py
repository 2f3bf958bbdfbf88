import time
from collections.abc import Callable


def retry[T](action: Callable[[], T], tries: int = 3) -> T:
    for _ in range(tries):
        try:
            return action()
        except:
            time.sleep(1)
    raise RuntimeError("failed")
