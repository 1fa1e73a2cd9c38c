"""The classical estimators. Users import them from here, so they keep this place."""
