"""From parameters to knots: a trained model, and its file."""
