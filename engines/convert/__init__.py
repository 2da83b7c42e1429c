"""Turns published weights into what the runtimes read. Their own converters need PyTorch."""
