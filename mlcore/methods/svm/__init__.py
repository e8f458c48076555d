"""The linear SVM that LC-RAKEL and its baselines share."""
