"""One migration for each schema revision."""
