"""One module for each type of picture file."""
