"""The one evaluation of a predictions table, for both studies and the command line."""
