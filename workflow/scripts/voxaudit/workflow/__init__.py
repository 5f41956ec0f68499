"""What runs the workflow: its config, its jobs, their records, and the launcher."""
