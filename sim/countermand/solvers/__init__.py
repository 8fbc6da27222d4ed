"""Best play in Countermand: exact on the even table, and by search on the real one."""
