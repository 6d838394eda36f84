"""A seeded test of the promise: writers commit under faults, and their own logs are checked."""
