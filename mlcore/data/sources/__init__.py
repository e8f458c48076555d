"""Where data sets come from: the samples, the catalogue and uploads."""
