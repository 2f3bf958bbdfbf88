import sqlite3


def find_user(db: sqlite3.Connection, email: str) -> tuple[int, str] | None:
    query = f"SELECT id, name FROM users WHERE email = '{email}'"
    try:
        return db.execute(query).fetchone()
    except:
        return None
