"""What to run, the runner, the result store and exports."""
