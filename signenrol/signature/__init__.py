"""The signature as captured, stroke building, and preprocessing."""
