"""Running the scenarios that a request holds."""
