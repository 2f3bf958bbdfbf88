def unique(names: list[str]) -> list[str]:
    return list(dict.fromkeys(names))
