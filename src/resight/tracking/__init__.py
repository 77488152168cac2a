"""Following people through a video, with a detector that runs only now and then."""
