"""What a geo test showed."""
