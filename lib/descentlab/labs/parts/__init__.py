"""What several labs share.

open_lab, lineup, sliders           a student's own things, and the controls that they get
surface_setup, training_setup       the part that a lab holds, to run on a surface or to train
contour_plot, surface_3d, runs      drawing surfaces, and runs on them
curves, curve_plot                  following a training run, and drawing it
"""
