"""How the three frameworks look in a picture."""

from ...palette import Look

FRAMEWORKS = {
    "torch": Look("PyTorch", "#e7298a", ">"),
    "keras": Look("Keras", "#111111", "*"),
    "optax": Look("Optax", "#00868b", "h"),
}
