"""The pictures that explain a result."""
