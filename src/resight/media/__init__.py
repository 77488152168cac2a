"""Finding, decoding and checking the pictures that users bring."""
