"""The collections, and the only queries on them."""
