"""Recipes, augmentation and the training loop. Needs the `[train]` extra."""
