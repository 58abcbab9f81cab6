"""Speed, load and fault measurements. See docs/performance.md."""
