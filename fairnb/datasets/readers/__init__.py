"""One reader a format. Each takes that format's files, and returns `Raw` tables."""
