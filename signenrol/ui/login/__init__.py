"""Store set-up, sign-in and recovery."""
