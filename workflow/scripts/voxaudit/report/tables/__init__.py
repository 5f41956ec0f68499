"""How each table is laid out for people to read."""
