"""Seeing a person in a crop: silhouette, parts, facing and features."""
