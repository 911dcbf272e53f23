"""Hooks that point PyTorch, Triton, CuPy and their kin at heddle. hooks.py says when each module here is loaded."""
