"""What every layer needs: errors, parameters, progress, threads, kernels and arithmetic."""
