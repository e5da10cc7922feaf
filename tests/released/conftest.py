collect_ignore = ["stored"]  # or nbval would run the old notebooks as lessons
