"""Background loops. Every replica runs each of them."""
