"""From a trained encoder to the ONNX files of a bundle."""
