"""Regenerates docs/pictures/ from the demo. Each area has a module with `take_screenshots`."""
