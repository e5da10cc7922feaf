"""The small library. It imports NumPy and nothing else. Read it in this order:

activations, losses              what a unit does, and how wrong the outputs are
optimizers                       the update rules, each a few lines
base_optimizer, wrappers         what the rules share, and rules that hold another rule
schedules, stepping              η over time, and the one loop that takes steps
backpropagation                  both passes of a ReLU network, as two plain functions
layers, networks                 the same passes, a layer at a time, for any network
datasets, training, history      from batches to curves
failures                         how a run that went wrong is recognised

`arrays` checks arguments and `speed` holds two shortcuts. Neither changes the mathematics.
"""
