"""Each feature timed alone, at a size that strains it."""
