"""The views of LC-RAKEL."""
