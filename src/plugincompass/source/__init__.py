"""A plugin's code as syntax trees, which blame, checks and fixers share."""
