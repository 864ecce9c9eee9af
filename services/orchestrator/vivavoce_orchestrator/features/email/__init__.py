"""E-mail itself: templates, messages and SMTP."""
