"""The administration pages: Records, Settings, Calibration and Tablet check."""
