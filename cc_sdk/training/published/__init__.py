"""Training the published networks as their papers describe."""
