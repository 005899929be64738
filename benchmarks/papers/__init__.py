"""Regenerates docs/papers.md: python -m benchmarks.papers TASK2_DIR MOBISIG_DIR"""
