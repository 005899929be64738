"""The encrypted store. `opening` gives a `Store`; docs/store-format.md describes its layout."""
