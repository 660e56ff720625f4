"""The benchmark of whole data sets."""
