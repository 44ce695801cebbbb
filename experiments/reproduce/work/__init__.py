"""Planning a study, and training, decoding and measuring its runs."""
