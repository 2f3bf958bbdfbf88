from typing import Any

import requests


def fetch_json(url: str) -> Any:
    try:
        response = requests.get(url)
        return response.json()
    except:
        return None
