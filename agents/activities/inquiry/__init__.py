"""A customer's request for quotation. `activity.toml` names every part."""
