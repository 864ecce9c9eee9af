"""Damaging recordings as devices and networks do, and checking that no reading is silently wrong.

`clips` films and stores, `damages` spoils, `law` judges, and `cases` draws and runs the cases.
"""
