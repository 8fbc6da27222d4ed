"""The Python interface, one module for each verb. Verbs check input before heavy imports."""
