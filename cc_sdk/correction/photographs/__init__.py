"""White balance for finished photographs."""
