"""Point selection, dynamic time warping and the features that compare signatures."""
