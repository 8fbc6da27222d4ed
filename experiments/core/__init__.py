"""What every experiment is built from: a seeded session, its results, and findings."""
