"""Tenants, their keys and plans, and the audit log."""
