"""The HTTP interface. A route reads its request, calls one action, and shows the outcome."""
