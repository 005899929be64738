"""Seeded synthetic signers for the demo, tests and benchmarks. Never for accuracy claims."""
