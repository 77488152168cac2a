"""Synthetic people with known traits, built on anny. This needs the ``train`` extra."""
