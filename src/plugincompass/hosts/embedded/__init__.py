"""The host that needs no server: a private PHP process for each site, on this machine."""
