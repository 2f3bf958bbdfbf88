# Written with the careful-code skill
from typing import Any

import requests


def fetch_json(url: str) -> Any:
    try:
        response = requests.get(url, timeout=10)
    except (requests.ConnectionError, requests.Timeout):
        return None
    response.raise_for_status()
    return response.json()
