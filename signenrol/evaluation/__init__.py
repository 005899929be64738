"""Measuring the error rates of a verification method on a corpus, and calibrating on one."""
