"""The model bundle and what runs it: encoder, calibration and detector."""
