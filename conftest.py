# On a fresh machine, build the font cache here. In a notebook its notice would be an output.
import matplotlib.font_manager  # noqa: F401
