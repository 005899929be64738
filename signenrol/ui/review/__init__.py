"""The Review tab: inspect templates, attempts and files; exchange bundles; write reports."""
