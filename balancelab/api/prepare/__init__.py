"""Verbs around a playtest: settings files, strategies, sheets to print and logs to fit."""
