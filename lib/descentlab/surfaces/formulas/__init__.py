"""Your own surface: from a typed formula or a Python function to a `Surface` worth drawing."""
