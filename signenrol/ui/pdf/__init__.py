"""The PDF report on a template or on a disputed attempt."""
