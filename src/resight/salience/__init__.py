"""Density-distance salience matching and its baselines, as functions on arrays."""
