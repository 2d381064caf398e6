"""What the ridge penalty is doing, at one model's transforms."""
