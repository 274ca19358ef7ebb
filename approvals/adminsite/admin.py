"""Importing these registers their pages."""

from approvals.adminsite import books, budgets, cases, teams  # noqa: F401
