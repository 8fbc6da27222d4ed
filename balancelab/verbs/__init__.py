"""The Python interface: one module for each verb. They check their input before heavy imports."""
