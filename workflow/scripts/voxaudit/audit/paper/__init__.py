"""The first paper's own tables, by its protocol."""
