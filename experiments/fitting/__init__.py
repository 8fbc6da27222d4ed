"""From stopwatch times and playtest logs to settings, with their uncertainty."""
