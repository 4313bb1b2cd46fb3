"""The user's one SQLite database, and the collections of documents in it."""
