/* PyTorch's build writes this only with CUDA. What it defines matters only on Windows. */
