"""What DEATS and AES share: settings, options, initial weights and the model file."""
