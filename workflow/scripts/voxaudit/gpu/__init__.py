"""Sharing out the GPUs, and making sure that one computes what the CPU does."""
