"""What can be done to a site, as data, and the one function that does it."""
