"""Each mistake, made by editing a right answer as a student might, is given its name."""

import pytest

from descentlab.exercises import check
from descentlab.exercises.catalogue import EXERCISES
from exercises.students import RIGHT, written

KEEP = ", keepdims=True"
SHIFT = " - x.max(axis=-1, keepdims=True) =>"
SLICES = "[order[i : i + size] for i in range(0, count, size)]"
LOG_P = "dl.log_softmax(outputs)"

# The exercise, the name of the mistake, and the edits that make it.
WRONG = [
    ("descent", "wrong-sign", "theta - => theta +"),
    ("descent", "no-learning-rate", "self.lr * g => g"),
    ("descent", "returns-the-step", "theta - self => self"),
    ("descent", "returns-the-step", "theta - self => -self"),
    ("descent", "no-move", "return theta - self.lr * g => theta - self.lr * g; return theta"),
    ("descent", "no-return", "return theta - => theta -="),
    ("descent", "ignored-setting", "self.lr => 0.08"),
    ("descent", "not-a-dataclass", "@dataclass(frozen=True) =>"),
    ("descent", "not-an-optimizer", "(dl.Optimizer) =>"),
    ("momentum", "wrong-sign", "+ (1 - => - (1 -"),
    ("momentum", "missing-one-minus-beta", "(1 - self.beta) * g => g"),
    (
        "momentum",
        "weights-swapped",
        "(1 - self.beta) => B",
        "self.beta => (1 - B)",
        "B => self.beta",
    ),
    ("momentum", "memory-not-kept", "state.v = => v =", "lr * state.v => lr * v"),
    ("momentum", "memory-not-used", "lr * state.v => lr * g"),
    ("descent", "unknown-name", "self.lr => lr"),
    ("adagrad", "unknown-name", "return theta => return w"),
    ("momentum", "memory-on-self", "* state.v + => * self.v +"),
    ("rmsprop", "memory-added-twice", "state.s = => state.s +="),
    ("adam", "times-for-power", "**t => *t"),
    ("momentum", "memory-not-declared", "('v',) => ()"),
    (
        "momentum",
        "stale-memory",
        "state.v = => old = state.v; state.v =",
        "lr * state.v => lr * old",
    ),
    ("momentum", "ignored-setting", "self.beta => 0.9"),
    ("momentum", "missing-setting", "beta: float => beta"),
    ("momentum", "memory-on-self", "state.v => self.v", "memory = => v = 0; memory ="),
    ("momentum", "memory-on-self", "state.v => self.v", "memory = => v = 0; m =", "True => False"),
    ("heavy ball", "averaged-form", "+ self.lr => + (1 - self.beta) * self.lr"),
    ("heavy ball", "rate-twice", "- state.u => - self.lr * state.u"),
    ("heavy ball", "no-learning-rate", "self.lr * g => g"),
    ("nesterov", "no-look-ahead", "(self.beta * state.u + self.lr * g) => state.u"),
    ("adagrad", "missing-root", "np.sqrt =>"),
    ("adagrad", "missing-square", "g**2 => g"),
    ("adagrad", "memory-not-kept", "state.v + g => g"),
    ("adagrad", "unguarded-division", "+ self.eps =>"),
    ("adagrad", "caret-for-power", "g**2 => g^2"),
    ("adagrad", "scalar-function", "np.sqrt => __import__('math').sqrt"),
    ("rmsprop", "missing-root", "np.sqrt =>"),
    ("rmsprop", "missing-square", "g**2 => g"),
    ("rmsprop", "missing-square", "g**2 => abs(g)"),
    ("rmsprop", "missing-square", "g**2 => g*2"),
    ("rmsprop", "not-element-wise", "g**2 => np.sum(g**2)"),
    ("rmsprop", "missing-one-minus-gamma", "(1 - self.gamma) * =>"),
    (
        "rmsprop",
        "missing-one-minus-gamma",
        "(1 - self.gamma) * =>",
        ") + self.eps) => + self.eps))",
    ),
    ("rmsprop", "never-forgets", "self.gamma * state => state"),
    (
        "rmsprop",
        "unguarded-division",
        "(np.sqrt(state.s) + self.eps) => np.sqrt(state.s) + self.eps",
    ),
    ("rmsprop", "ignored-setting", "self.eps => 1e-8"),
    ("adam", "wrong-sign", "theta - => theta +"),
    ("adam", "missing-root", "np.sqrt =>"),
    ("adam", "missing-square", "g**2 => g"),
    ("adam", "memory-not-kept", "self.beta1 * state.m + =>"),
    ("adam", "memory-not-kept", "self.beta2 * state.v + =>"),
    ("adam", "no-bias-correction", "/ (1 - self.beta1**t) =>", "/ (1 - self.beta2**t) =>"),
    ("adam", "half-corrected", "/ (1 - self.beta1**t) =>"),
    ("adam", "half-corrected", "/ (1 - self.beta2**t) =>"),
    ("adam", "t-off-by-one", "**t => **(t + 1)"),
    ("adam", "t-off-by-one", "**t => **(t - 1)"),
    ("adam", "correction-without-t", "**t =>"),
    ("adam", "correction-stored", "  m = =>   m = state.m =", "  v = =>   v = state.v ="),
    ("adam", "betas-swapped", ".beta1 => .B", ".beta2 => .beta1", ".B => .beta2"),
    ("adam", "betas-swapped", "1**t => B", "2**t => 1**t", "B => 2**t"),
    ("adam", "missing-one-minus-beta", "(1 - self.beta1) * g => g"),
    ("adam", "missing-one-minus-beta", "(1 - self.beta2) * g => g"),
    ("adam", "no-momentum", "lr * m => lr * g"),
    ("adamw", "no-decay", "- decay =>"),
    ("adamw", "decay-in-gradient", "- decay =>", "decay = self.lr * => g = g +"),
    ("adamw", "decay-without-rate", "decay = self.lr * => decay ="),
    ("adamw", "decay-wrong-sign", "- decay => + decay"),
    (
        "adamw",
        "decay-after-step",
        "return theta => return (theta",
        " - decay => ) * (1 - self.lr * self.weight_decay)",
    ),
    ("adamw", "t-off-by-one", "**t => **(t + 1)"),
    ("amsgrad", "no-maximum", "v = state.top => v = state.v"),
    ("amsgrad", "maximum-of-two", "state.m = => state.top = state.v; state.m ="),
    ("amsgrad", "maximum-fed-back", "state.top = => state.v = state.top ="),
    (
        "amsgrad",
        "maximum-after-correction",
        "top / (1 - self.beta2**t) => top",
        "top, state.v => top, state.v / (1 - self.beta2**t)",
    ),
    ("amsgrad", "scalar-function", "np.maximum => max"),
    ("amsgrad", "no-bias-correction", "/ (1 - self.beta1**t) =>", "/ (1 - self.beta2**t) =>"),
    ("softmax", "no-exponential", SHIFT, "np.exp =>"),
    ("softmax", "not-normalised", f"/ e.sum(axis=-1{KEEP}) =>"),
    ("softmax", "wrong-sign", "np.exp(x - => np.exp(-x -"),
    ("softmax", "wrong-axis", "axis=-1 => axis=0"),
    ("softmax", "wrong-axis", "sum(axis=-1 => sum(axis=0"),
    ("softmax", "wrong-axis", "max(axis=-1 => max(axis=0"),
    ("softmax", "no-axis", f"axis=-1{KEEP} =>"),
    ("softmax", "no-axis", f"sum(axis=-1{KEEP}) => sum()"),
    ("softmax", "no-keepdims", f"{KEEP} =>"),
    ("softmax", "no-keepdims", f"sum(axis=-1{KEEP}) => sum(-1)"),
    ("softmax", "no-keepdims", f"max(axis=-1{KEEP}) => max(-1)"),
    ("softmax", "rows-only", "axis=-1 => axis=1"),
    ("softmax", "shared-shift", f"max(axis=-1{KEEP}) => max()"),
    ("softmax", "overflow", SHIFT),
    ("softmax", "overflow", "x.max => x.min"),
    ("softmax", "no-return", "return e / => e /="),
    ("cross entropy", "wrong-sign", "-log_p => log_p"),
    ("cross entropy", "sum-for-mean", "mean => sum"),
    ("cross entropy", "mean-over-classes", "mean() => sum() / outputs.size"),
    ("cross entropy", "not-averaged", ".mean() =>"),
    ("cross entropy", "wrong-base", f"{LOG_P} => np.log2(dl.softmax(outputs))"),
    ("cross entropy", "no-log", "log_softmax => softmax"),
    ("cross entropy", "no-softmax", "dl.log_softmax => np.log"),
    ("cross entropy", "wrong-axis", "x(outputs) => x(outputs, axis=0)"),
    ("cross entropy", "all-labels", "np.arange(len(labels)) => :"),
    ("cross entropy", "overflow", f"{LOG_P} => np.log(dl.softmax(outputs))"),
    ("cross entropy", "clipped", f"{LOG_P} => np.log(dl.softmax(outputs) + 1e-12)"),
    ("batches", "dropped-last-batch", "0, count, => 0, count - size + 1,"),
    ("batches", "empty-batch", "0, count, => 0, count + 1,"),
    ("batches", "repeated-rows", "permutation(count) => integers(count, size=count)"),
    ("batches", "wrong-batch-size", f"{SLICES} => np.array_split(order, size)"),
    ("batches", "no-shuffle", "rng.permutation => np.arange"),
    ("batches", "same-batches", "rng.perm => np.random.default_rng(0).perm"),
    ("batches", "not-row-numbers", f"{SLICES} => order"),
    ("line gradient", "wrong-sign", "-2 => 2"),
    ("line gradient", "sum-for-mean", "mean => sum"),
    ("line gradient", "missing-two", "-2 => -1"),
    ("line gradient", "swapped", "x * error => E", "2 * error => 2 * x * error", "E => error"),
    ("line gradient", "missing-x", "x * error => error"),
    ("line gradient", "missing-brackets", "(w * x + b) => w * x + b"),
    ("line gradient", "no-bias", "x + b => x"),
    ("line gradient", "not-averaged", "np.mean =>"),
    ("forward", "relu-on-outputs", "len(layers) - 1 => len(layers)"),
    ("forward", "softmax-on-outputs", "else z => else dl.softmax(z)"),
    ("forward", "no-relu", "np.maximum(z, 0) => z"),
    ("forward", "kept-before-relu", "append(a) => append(z)"),
    ("forward", "no-bias", "w + b => w"),
    ("forward", "input-left-out", "[x] => []"),
    ("forward", "outputs-only", "return kept => return a"),
    ("forward", "wrong-product", "a @ w => a @ w.T"),
    ("forward", "shapes-differ", "a @ w => w @ a"),
    ("forward", "shapes-differ", "np.maximum => np.max"),
    ("forward", "shapes-differ", "a @ w => x @ w"),
    ("backward", "shapes-differ", "* (a > 0) => @ (a > 0)"),
    ("backward", "labels-for-one-hot", "p - y => p - labels"),
    ("momentum", "memory-never-stored", "state.v = => v ="),
    ("amsgrad", "memory-never-stored", "state.top = => state.topp ="),
    ("backward", "wrong-sign", "p - y => y - p"),
    ("backward", "sum-for-mean", "/ len(labels) =>"),
    ("backward", "divided-twice", "delta.sum => delta.mean"),
    ("backward", "reversed-order", "found[::-1] => found"),
    ("backward", "no-relu-mask", "* (a > 0) =>"),
    ("backward", "no-relu-mask", "a > 0 => a >= 0"),
    ("backward", "missing-transpose", "w.T => w"),
    ("backward", "missing-transpose", "a.T => a"),
    ("backward", "shapes-differ", ".T =>"),
    ("backward", "missing-transpose", "a.T @ delta => delta.T @ a"),
    ("backward", "shapes-differ", "delta @ w.T => np.dot(w.T, delta)"),
    ("backward", "bias-axis", "axis=0 => axis=1"),
    ("backward", "bias-axis", "axis=0 =>"),
    ("backward", "bias-axis", ".sum(axis=0) =>"),
    ("backward", "no-softmax", "dl.softmax =>"),
    ("backward", "no-target", "p - y => p"),
    ("best rate", "chose-on-test", "validation.mean => test.mean"),
    ("best rate", "chose-on-test", "validation.mean => (validation + test).mean"),
    ("best rate", "luckiest-seed", ".mean => .max"),
    ("best rate", "one-seed", ".mean(axis=1) => [:, 0]"),
    ("best rate", "lowest", "argmax => argmin"),
    ("best rate", "wrong-axis", "axis=1 => axis=0"),
    ("best rate", "returns-position", "rates[ => (", "] => )"),
    ("best rate", "returns-accuracy", "rates[np.argmax => (np.max", "] => )"),
    ("heavy ball rate", "same-rate", "(1 - beta) * =>"),
    ("heavy ball rate", "inverted", "(1 - beta) * lr => lr / (1 - beta)"),
    ("heavy ball rate", "weights-swapped", "(1 - beta) => beta"),
]

# Wrong in ways that have no name, some of them only just.
UNNAMED = [
    ("descent", "self.lr * g => 1.001 * self.lr * g"),
    ("descent", "* g => * np.clip(g, -30, 30)"),
    ("momentum", "state.v = => state.v = g if t == 1 else"),
    ("momentum", "lr * state.v => lr * state.v * (t < 25)"),
    ("adagrad", "state.v + g => 0.999 * state.v + g"),
    ("rmsprop", "+ self.eps => + 2 * self.eps"),
    ("adam", "beta2**t => beta2**min(t, 20)"),
    ("adam", "g**2 => (g - state.m)**2"),
    ("softmax", "np.exp( => 2.718 ** ("),
    ("softmax", "x - x.max(axis=-1, keepdims=True) => np.clip(x, -500, 500)"),
    ("batches", "permutation(count) => permutation(count) + 1"),
    ("batches", "i + size] => i + size - 1]"),
    ("line gradient", "np.mean( => 1 / 3 * np.sum("),
    ("forward", "np.maximum(z, 0) => np.maximum(z, 0.01 * z)"),
    ("forward", "i < len(layers) - 1 => i == 0"),
    ("backward", "/ len(labels) => / p.shape[1]"),
    ("backward", "(a > 0) => a"),
    ("best rate", "validation.mean( => np.median(validation, "),
    ("best rate", ".mean => .min"),
    ("heavy ball rate", "(1 - beta) => 0.1"),
]


@pytest.mark.parametrize("row", WRONG, ids=lambda row: f"{row[0]}: {row[1]}")
def test_the_mistake_is_named(row):
    name, mistake, *edits = row
    report = check(written(name, *edits), name)
    assert (report.passed, report.mistake) == (False, mistake), report


@pytest.mark.parametrize(("name", "edit"), UNNAMED)
def test_a_mistake_with_no_name_fails_and_is_not_given_one(name, edit):
    report = check(written(name, edit), name)
    assert (report.status, report.mistake) == ("wrong", None), report
    assert "It should" in report.message


def test_every_mistake_in_the_catalogue_is_made_above():
    assert RIGHT.keys() == EXERCISES.keys()
    made = {(name, mistake) for name, mistake, *_ in WRONG}
    made_in_a_rule = {mistake for name, mistake in made if "step" in RIGHT[name]}
    for name, exercise in EXERCISES.items():
        for mistake, details in exercise.mistakes.items():
            shared = "step" in RIGHT[name] and mistake in made_in_a_rule
            assert details.harmless or shared or (name, mistake) in made
