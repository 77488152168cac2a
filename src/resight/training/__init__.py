"""Making the shipped weights, and the paper's regression study. This needs the ``train`` extra."""
