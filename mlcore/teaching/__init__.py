"""What the lessons and walk-throughs compute."""
