"""Training pictures for the networks that balance photographs."""
