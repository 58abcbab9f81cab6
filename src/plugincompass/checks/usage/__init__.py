"""Using the plugin as people do: its screens, forms and links, and what comes of them."""
