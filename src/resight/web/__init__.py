"""The operator's app, and the HTTP API under it. Both are thin layers on the library."""
