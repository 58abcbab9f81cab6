"""Tests in a real browser. Playwright is imported only when this package is."""
