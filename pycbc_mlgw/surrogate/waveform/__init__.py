"""From knots to samples in time or frequency. Nothing here knows a model or a source."""
