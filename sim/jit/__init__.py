"""Everything that touches the insides of numba or LLVM. Nothing else imports either."""
