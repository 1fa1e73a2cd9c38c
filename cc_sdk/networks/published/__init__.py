"""The networks of published papers."""
