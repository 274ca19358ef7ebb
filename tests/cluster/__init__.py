"""Real installations for tests and benchmarks: servers and processes of their own, reached over loopback."""
