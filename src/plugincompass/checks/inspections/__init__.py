"""The checks that are no journeys: those of the source, of a browser, and other people's suites."""
