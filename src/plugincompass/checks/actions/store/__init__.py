"""Using WooCommerce's store as a customer and as its manager would."""
