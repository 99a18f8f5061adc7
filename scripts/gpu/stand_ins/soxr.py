"""Takes the place of soxr in scripts/gpu-check, whose corpus needs no resampling."""
