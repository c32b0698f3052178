"""Accuracy and calibration on labelled people: `python -m benchmarks.accuracy FOLDER`."""
