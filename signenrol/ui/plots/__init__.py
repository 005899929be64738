"""Signature views and charts, shared by the pages and the PDF report."""
