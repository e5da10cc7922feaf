"""What each framework calls its optimizers and their arguments, and the defaults that it gives."""

# ruff: noqa: C408  (dict(lr=...) reads like the call that it describes)

from typing import Any

TITLES = {"torch": "PyTorch", "keras": "Keras", "optax": "Optax"}
CALLS = {
    "torch": "torch.optim.{}(model.parameters(), {})",
    "keras": "keras.optimizers.{}({})",
    "optax": "optax.{}({})",
}

# The arguments that are modelled. Optax has no default rate: there it is None.
DEFAULTS: dict[str, dict[str, dict[str, Any]]] = {
    "torch": {
        "SGD": dict(lr=1e-3, momentum=0, dampening=0, weight_decay=0, nesterov=False),
        "Adagrad": dict(
            lr=1e-2, lr_decay=0, weight_decay=0, initial_accumulator_value=0, eps=1e-10
        ),
        "RMSprop": dict(lr=1e-2, alpha=0.99, eps=1e-8, weight_decay=0, momentum=0),
        "Adam": dict(lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0),
        "AdamW": dict(lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=1e-2),
    },
    "keras": {
        "SGD": dict(learning_rate=1e-2, momentum=0, nesterov=False, weight_decay=0),
        "Adagrad": dict(
            learning_rate=1e-3, initial_accumulator_value=0.1, epsilon=1e-7, weight_decay=0
        ),
        "RMSprop": dict(learning_rate=1e-3, rho=0.9, momentum=0, epsilon=1e-7, weight_decay=0),
        "Adam": dict(learning_rate=1e-3, beta_1=0.9, beta_2=0.999, epsilon=1e-7, weight_decay=0),
        "AdamW": dict(
            learning_rate=1e-3, beta_1=0.9, beta_2=0.999, epsilon=1e-7, weight_decay=4e-3
        ),
    },
    "optax": {
        "sgd": dict(learning_rate=None, momentum=0, nesterov=False),
        "adagrad": dict(learning_rate=None, initial_accumulator_value=0.1, eps=1e-7),
        "rmsprop": dict(
            learning_rate=None,
            decay=0.9,
            eps=1e-8,
            initial_scale=0,
            eps_in_sqrt=True,
            momentum=0,
            nesterov=False,
        ),
        "adam": dict(learning_rate=None, b1=0.9, b2=0.999, eps=1e-8, eps_root=0),
        "adamw": dict(
            learning_rate=None, b1=0.9, b2=0.999, eps=1e-8, eps_root=0, weight_decay=1e-4
        ),
    },
}

# Arguments that never change the path, and options that do not change it while they are off.
IGNORED = {"torch": ("foreach", "fused", "capturable", "differentiable"), "keras": ("name",)}
IGNORED_IF_OFF = {
    "torch": ("amsgrad", "centered", "maximize", "decoupled_weight_decay"),
    "keras": ("amsgrad", "centered", "clipnorm", "clipvalue", "global_clipnorm", "use_ema"),
    "optax": ("centered", "bias_correction", "nesterov", "mask", "mu_dtype", "accumulator_dtype"),
}

# The course's name for each argument that a framework calls something else.
COURSE_NAMES = {
    "learning_rate": "lr",
    **dict.fromkeys(["alpha", "rho", "decay"], "gamma"),
    **dict.fromkeys(["beta_1", "b1", "betas[0]"], "beta1"),
    **dict.fromkeys(["beta_2", "b2", "betas[1]"], "beta2"),
    **dict.fromkeys(["initial_accumulator_value", "initial_scale"], "initial"),
    "epsilon": "eps",
    "eps_in_sqrt": "eps_inside",
}

# These optimizers add eps after the root. With eps=0, the setting named here is an ε inside it.
INNER_EPS = {
    ("torch", "Adagrad"): "initial",
    ("optax", "adam"): "eps_root",
    ("optax", "adamw"): "eps_root",
}


def eps_is_inside(framework: str, name: str) -> bool:
    """Whether the optimizer `name` of `framework` adds its ε inside the root by default."""
    return framework != "torch" and name.lower() in ("adagrad", "rmsprop")


def can_move_eps(framework: str, name: str) -> bool:
    """Whether the optimizer `name` of `framework` can have its ε on either side of the root."""
    return (framework, name) in INNER_EPS or "eps_in_sqrt" in DEFAULTS[framework][name]


def framework_name(framework: str, name: str) -> str:
    """The optimizer `name` in the letter case that `framework` uses."""
    for known in DEFAULTS[framework]:
        if known.lower() == str(name).lower():
            return known
    raise ValueError(
        f"{name!r} is not among the modelled optimizers of {TITLES[framework]}: "
        f"{', '.join(DEFAULTS[framework])}. For momentum, give SGD momentum=0.9."
    )


def framework_arguments(framework: str, name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Those `settings` that the optimizer `name` of `framework` takes, under its names for them."""
    # Keras refuses momentum=0: it wants 0.0.
    settings = {k: float(v) if type(v) is int else v for k, v in settings.items()}
    if "beta1" in settings:
        settings["betas"] = settings["beta1"], settings["beta2"]
    if "beta" in settings:
        settings["momentum"] = settings["beta"]
    if settings.get("eps_inside") and (inner := INNER_EPS.get((framework, name))):
        settings |= {"eps": 0.0, inner: settings["eps"] + settings.get(inner, 0)}
    names = {theirs: COURSE_NAMES.get(theirs, theirs) for theirs in DEFAULTS[framework][name]}
    return {theirs: settings[ours] for theirs, ours in names.items() if ours in settings}


def keywords(arguments: dict[str, Any]) -> str:
    """`arguments` as they are written in a call."""
    return ", ".join(f"{name}={value!r}" for name, value in arguments.items())
