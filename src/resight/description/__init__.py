"""From a witness's words to a typed query, and ranking by it."""
