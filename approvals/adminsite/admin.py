"""Importing these registers their pages."""

from approvals.adminsite import books, budgets, cases, teams

__all__ = ["books", "budgets", "cases", "teams"]
