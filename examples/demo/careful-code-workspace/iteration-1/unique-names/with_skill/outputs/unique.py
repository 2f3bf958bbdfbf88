import logging

logger = logging.getLogger(__name__)


def unique(names: list[str]) -> list[str]:
    if not isinstance(names, list):
        raise TypeError("names must be a list")
    logger.info("removing repeats from %s", names)
    return sorted(set(names))
