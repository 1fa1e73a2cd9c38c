"""The metadata that picture files carry beside their pixels."""
