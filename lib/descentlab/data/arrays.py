"""Your own arrays as a data set. pandas objects are accepted, but pandas is never imported."""

import re
from numbers import Number
from typing import Any

import numpy as np

from ..core.arrays import Array
from ..core.datasets import Dataset, Part
from .labels import Labels, Task, from_classes, from_numbers
from .splits import split_examples

# What pandas, Arrow and R call an index that was saved as a column and read again.
SAVED_INDEX = re.compile(
    r"unnamed: 0(?:\.\d+)*|level_\d|index|__index_level_\d+__|\.\.\.1|row[ _.]?names?", re.I
)
ID = re.compile(r"(?:.*[ _.-])?id|row[ _]?number", re.I)
USE_READ_TABLE = "dl.read_table(frame, label=...) encodes text, fills gaps and leaves out ids."


def dataset(
    x: Any, y: Any, seed: int = 0, *, name: str = "Your data", task: Task = None
) -> Dataset:
    """Check examples and split them 70 : 15 : 15 into training, validation and test parts.

    x: the features, a row for each example: an array, a list, a DataFrame or a sparse matrix.
        Pictures of shape (n, height, width[, channels]) are flattened. Nothing is rescaled
    y: a label for each row, matched by position: numbers, text, booleans or one-hot rows
    seed: fixes the split
    name: what labs and messages call the set
    task: "classification" or "regression". By default, a continuous `y` is regression

    >>> x = np.linspace(-1, 1, 100)
    >>> dataset(x, np.where(x > 0, "yes", "no")).classes
    ('no', 'yes')
    >>> parabola = dataset(x, x**2)
    >>> parabola.classes, parabola.train.x.shape
    ((), (70, 1))
    """
    _require_same_order(x, y)
    features, label_names = _column_names(x), _column_names(y)
    label = label_names[0] if len(label_names) == 1 else "y"
    x, image_shape = _read_features(x, features)
    y, classes = _read_labels(y, x.shape[0], label, task)
    train, validation, test = (Part(x[rows], y[rows]) for rows in split_examples(x, y, seed)[0])
    return Dataset(str(name), train, validation, test, classes, image_shape, features, label)


def _require_same_order(x: Any, y: Any) -> None:
    if not (hasattr(x, "iloc") and hasattr(y, "iloc")) or x.index.equals(y.index):
        return
    if len(x) != len(y):
        return  # which is refused later, by its own name
    renumbered = any(list(each.index) == list(range(len(x))) for each in (x, y))
    # Either one was shuffled alone, or one was renumbered. Only the user knows which.
    if set(x.index) == set(y.index):
        raise ValueError(
            "x and y have the same index labels in different orders. To pair their rows by "
            "index, pass y.loc[x.index]. To pair them by position, pass y.to_numpy()."
        )
    if not renumbered:
        raise ValueError(
            "x and y have different index labels, so they seem to hold different examples. "
            "To pair their rows by position all the same, pass y.to_numpy()."
        )


def _column_names(values: Any) -> tuple[str, ...]:
    if hasattr(values, "columns"):
        return tuple(map(str, values.columns))
    return () if getattr(values, "name", None) is None else (str(values.name),)


def _read_features(x: Any, names: tuple[str, ...]) -> tuple[Array, tuple[int, ...] | None]:
    """`x` as a matrix of finite floats, and the shape of a picture if its rows were pictures."""
    if hasattr(x, "tocsr"):
        x = x.tocsr().astype(np.result_type(x.dtype, np.float32))
        x.sum_duplicates()
        bad = np.flatnonzero(~np.isfinite(x.data))
        places = np.column_stack([np.searchsorted(x.indptr, bad, "right") - 1, x.indices[bad]])
    else:
        x = _frame_to_floats(x) if hasattr(x, "iloc") and x.ndim == 2 else _to_floats(x, "x")
        places = np.argwhere(~np.isfinite(x))
    if not 1 <= x.ndim <= 4 or 0 in x.shape:
        raise ValueError(f"x needs a row or a picture for each example. Its shape is {x.shape}.")
    if x.ndim == 4 and x.shape[1] <= 4 < x.shape[3]:
        raise ValueError(
            f"x has shape {x.shape}, but a picture's channels must come last. "
            "Pass np.moveaxis(x, 1, -1)."
        )
    if len(places):
        place = places[0].tolist()
        column = f', in column "{names[place[1]]}",' if names and len(place) == 2 else ""
        fault = "infinite" if np.isinf(x[tuple(place)]) else "NaN"
        more = f", and {len(places) - 1:,} more values are not finite" if len(places) > 1 else ""
        advice = f" {USE_READ_TABLE}" if column else ""
        raise ValueError(f"x{place}{column} is {fault}{more}. Fill in or drop such rows.{advice}")
    return (x if x.ndim == 2 else x.reshape(len(x), -1)), (x.shape[1:] if x.ndim > 2 else None)


def _frame_to_floats(frame: Any) -> Array:
    columns = []
    for name, column in frame.items():
        try:
            columns.append(values := _to_floats(column, f'Column "{name}" of x'))
        except ValueError as error:
            raise ValueError(f"{error} {USE_READ_TABLE}") from None
        whole = np.array_equal(values, values.round())
        named_so = SAVED_INDEX.fullmatch(str(name)) or ID.fullmatch(str(name))
        if named_so and whole and len(set(values)) > len(values) / 2:
            raise ValueError(
                f'Column "{name}" of x looks like row numbers, which can give the label away. '
                "Drop it, or rename it if it is a measurement."
            )
    return np.column_stack(columns) if columns else np.empty(frame.shape)


def _to_floats(values: Any, name: str) -> Array:
    """Floats that hold the `values` exactly, with NaN for those that are missing."""
    try:
        array = _to_array(values)
        if array.dtype == object:  # such as a Series with an array in each cell
            array = np.array(array.tolist())
        if array.dtype.kind in "cmM":  # NumPy would drop an imaginary part, or count nanoseconds
            raise TypeError(f"it holds {array.dtype}")
        exact = np.result_type(array.dtype, np.float32) if array.dtype.kind in "biuf" else float
        return array.astype(exact, copy=False)
    except (TypeError, ValueError) as error:
        uneven = "with a sequence" in str(error)
        cause = "its rows differ in length" if uneven else str(error)
        raise ValueError(f"{name} must be an array of numbers, but is not: {cause}.") from None


def _to_array(values: Any) -> Array:
    """`np.asarray`, but what pandas or a mask marks as missing becomes None or NaN."""
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), values.data)
    if hasattr(values, "isna") and (missing := np.asarray(values.isna())).any():
        return np.where(missing, np.array(None), np.asarray(values, object))
    return np.asarray(values)


def _read_labels(y: Any, rows: int, name: str, task: Task) -> Labels:
    values = _to_array(y.toarray() if hasattr(y, "toarray") else _as_objects(y))
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim not in (1, 2):
        raise ValueError(f"y needs one label for each example. Its shape is {values.shape}.")
    if len(values) != rows:
        raise ValueError(f"x has {rows:,} rows, but y has {len(values):,}. Each needs one label.")
    if values.ndim == 2:
        classes = _column_names(y) or tuple(map(str, range(values.shape[1])))
        return from_classes(_from_one_hot(_to_floats(values, "y")), classes, name, task)

    if values.dtype == object:
        for row, value in enumerate(values):
            if np.ndim(value):
                raise ValueError(f"y[{row}] holds several values. Each example needs one label.")
            if value is None or str(value) == "<NA>" or value != value:  # only NaN is not itself
                raise ValueError(f"y[{row}] is missing. Drop the rows that have no label.")
        if all(isinstance(value, Number | np.bool) for value in values):
            values = np.array(values.tolist())
    categories = getattr(getattr(y, "dtype", None), "categories", None)
    if task == "regression" or (values.dtype.kind in "iufc" and categories is None):
        numbers = _to_floats(values, "y")
        if not np.isfinite(numbers).all():
            row = int(np.isfinite(numbers).argmin())
            raise ValueError(f"y[{row}] is {numbers[row]}. Drop the rows that have no label.")
        return from_numbers(values if values.dtype.kind in "iu" else numbers, name, task)
    texts, y = np.unique(values.astype(str), return_inverse=True)
    if categories is not None:  # a categorical keeps its own order
        classes = tuple(text for text in map(str, categories) if text in texts)
    elif all(map(str.isdecimal, texts)):
        classes = tuple(sorted(texts.tolist(), key=int))
    else:
        classes = tuple(texts.tolist())
    position = {text: place for place, text in enumerate(classes)}
    return from_classes(np.array([position[text] for text in texts])[y], classes, name, task)


def _as_objects(y: Any) -> Any:
    """NumPy would turn the NaN in a list of strings into the class "nan"."""
    return np.array(y, object) if isinstance(y, list | tuple) else y


def _from_one_hot(y: Array) -> Array:
    valid = np.isin(y, (0, 1)).all(axis=1) & (y.sum(axis=1) == 1)
    if not valid.all():
        raise ValueError(
            f"y has {y.shape[1]} columns, but y[{valid.argmin()}] is not one-hot: a single 1 among "
            "zeros. A data set predicts one class or one number for each example."
        )
    return y.argmax(axis=1)
