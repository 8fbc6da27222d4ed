"""Commands that judge rules, or search for better rules or better play."""
