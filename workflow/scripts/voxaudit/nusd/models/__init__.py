"""The networks. `voxaudit.nusd.networks` has them by name."""
