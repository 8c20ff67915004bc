"""What every request passes through, in every process: access, limits, probes and accounting."""
