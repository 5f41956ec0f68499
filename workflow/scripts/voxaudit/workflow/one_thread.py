"""Imported before any numerical library, this holds each of them to one thread."""

import os

for _library in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
