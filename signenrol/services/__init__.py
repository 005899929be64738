"""The workflows that every front end calls, with their role checks."""
