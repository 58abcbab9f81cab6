"""What is done to a site, and what is expected of it."""
