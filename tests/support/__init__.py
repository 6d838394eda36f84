"""Real servers for the tests and the benchmark to drive: icelatch and its databases."""
