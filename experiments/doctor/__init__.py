"""What `deats doctor` finds out, and the trial that it runs. These modules load TensorFlow."""
