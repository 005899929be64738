"""Records, histories, reports and errors, with no SQL or cryptography."""
