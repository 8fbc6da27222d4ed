"""Best play in Countermand: exact where the chain models the rules, and otherwise by search."""
