"""Testing an update: a site that has used the previous release gets the new one's files."""
