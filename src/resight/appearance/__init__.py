"""Ranking people by how they look: colour correction, the shortlist and the ranker."""
