"""What the other folders share and the mathematics does not need: colours, wording, threads."""
