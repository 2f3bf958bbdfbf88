import json
from pathlib import Path


def read_settings(path: Path) -> dict[str, str]:
    try:
        return json.load(open(path))
    except:
        return {}
