"""This build beside the previous release. scripts/test-upgrade builds that, and runs these."""
