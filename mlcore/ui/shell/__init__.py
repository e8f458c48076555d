"""What all pages share: navigation, the address, widgets and background jobs."""
