"""WordPress's functions that checks and fixers look for in a plugin."""

REWRITE_REGISTRARS = (
    "add_rewrite_rule",
    "add_rewrite_endpoint",
    "add_permastruct",
    "add_feed",
    "register_post_type",
    "register_taxonomy",
)
