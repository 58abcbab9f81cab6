"""The distribution's own packages, fetched by apt and run from the cache without root."""
