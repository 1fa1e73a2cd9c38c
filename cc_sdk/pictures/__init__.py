"""Picture files, in and out, with all that they hold beside their pixels. Decoders are imported when first needed."""
