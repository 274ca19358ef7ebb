"""A module for each item of the plan, with its routine and its tools."""
