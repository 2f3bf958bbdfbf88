import sqlite3


def find_user(db: sqlite3.Connection, email: str) -> tuple[int, str] | None:
    query = "SELECT id, name FROM users WHERE email = ?"
    return db.execute(query, (email,)).fetchone()
