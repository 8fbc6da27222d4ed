"""From figures at many tables to a criterion's standing: where it holds, and what decides that."""
