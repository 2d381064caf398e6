"""What turns media into its effect: an adstock, a saturation, and modifiers that scale each row."""
